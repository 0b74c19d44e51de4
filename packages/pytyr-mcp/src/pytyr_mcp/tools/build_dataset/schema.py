"""What `build_dataset` takes and gives, and its labelling job."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from mcp_shared.contract import Omittable, Outcome
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pytyr_mcp.calls.arguments import GeneratorName, OutputDir, SeriesArguments
from pytyr_mcp.calls.envelope import Envelope, Part
from pytyr_mcp.proving.proof import Effort
from pytyr_mcp.runner import Nothing

DESCRIPTION = (
    "Sample distinct tasks into splits and label their states with cost-to-go. "
    "Writes tasks.parquet and states.parquet."
)

Coverage = Literal["none", "plan", "siblings", "all"]
"""The states of a task that get a row. Each includes those before."""


class Split(Arguments):
    configs: list[Part] = Field(min_length=1, description="The generator's keyword arguments.")
    count: int = Field(default=1, ge=1, description="Tasks a config.")


class _Contents(Arguments):
    domain_name: GeneratorName
    output_dir: OutputDir
    splits: dict[Annotated[str, Field(min_length=1, max_length=100)], Split] = Field(
        min_length=1, max_length=20, description="By name, such as train and test."
    )
    states: Coverage = Field(default="plan", description="siblings: plan states' successors too.")
    seed: int = 0
    optimal: bool = True
    max_time_seconds: float = Field(default=5.0, gt=0, description="Search a task.")
    max_num_states: int = Field(default=100_000, ge=1, le=10**8)


class DatasetArguments(SeriesArguments, _Contents):
    pass


class DatasetResult(Envelope):
    TOOL = "tyr.planning.build_dataset"

    splits: Part = Field(default_factory=dict)
    dropped: Part = Field(default_factory=dict)
    resumed: int = 0
    remaining: int = 0
    licence: Omittable[str] = None
    output_dir: Omittable[str] = None


class Problem(BaseModel):
    position: int
    text: str
    may_overlap: bool
    """Whether another split has a task with the same objects, static facts and goal."""


class LabelRequest(BaseModel):
    domain: str
    states: Coverage
    effort: Effort
    seconds_each: float
    total: int
    done: int = 0
    problems: list[Problem] = []


class TaskRow(BaseModel):
    """The columns of tasks.parquet that labelling fills."""

    objects: list[str]
    object_types: list[str]
    static_facts: list[str]
    static_values: dict[str, float]
    goal: list[str]
    outcome: Outcome
    verified: bool = False
    cost: float | None = None
    length: int | None = None
    plan: str | None = None
    reason: str | None = None
    states: Coverage = "none"


class StateColumns(BaseModel):
    """A task's part of states.parquet. A state's id is its position."""

    parent: list[int | None] = []
    action: list[str | None] = []
    facts: list[tuple[str, ...]] = []
    values: list[dict[str, float]] = []
    on_plan: list[bool] = []
    dead_end: list[bool | None] = []
    cost_to_go: list[float | None] = []
    exact: list[bool] = []
    verified: list[bool] = []
    successors: list[list[int] | None] = []
    form: list[str | None] = []
    """The SHA-256 of its canonical form, if another split may have the state too."""


class Labelled(BaseModel):
    """An item that the job delivers."""

    position: int
    task: TaskRow
    states: StateColumns = StateColumns()


LABEL_STATES = Job("label_states", LabelRequest, Nothing)
