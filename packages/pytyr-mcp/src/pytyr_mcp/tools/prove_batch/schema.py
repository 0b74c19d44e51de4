"""What `prove_batch` takes and gives."""

from pydantic import BaseModel, ConfigDict, Field

from mcp_shared.contract import Finding, Omittable, Outcome
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pytyr_mcp.calls.arguments import OutputDir, SearchArguments, SeriesArguments
from pytyr_mcp.calls.envelope import Envelope, Part
from pytyr_mcp.proving.proof import Effort

DESCRIPTION = (
    "Label every PDDL problem in a folder as prove_solvability would, on all cores. "
    "Writes labels.jsonl, labels.csv and plans."
)


class _Places(Arguments):
    domain_file: str
    problem_dir: str
    output_dir: OutputDir


class BatchArguments(SeriesArguments, SearchArguments, _Places):
    include_states: bool = Field(default=False, description="Write plans' states and cost-to-go.")


class BatchResult(Envelope):
    TOOL = "tyr.planning.prove_batch"
    NOT_IN_BRIEF = ("items",)

    counts: Part = Field(default_factory=dict)
    resumed: int = 0
    remaining: int = 0
    items: list[Part] = Field(default_factory=list)
    output_dir: Omittable[str] = None


class Label(BaseModel):
    """One line of labels.jsonl."""

    model_config = ConfigDict(allow_inf_nan=False)

    task: str
    outcome: Outcome
    verified: bool = False
    cost: int | float | None = None
    length: int | None = None
    plan_path: str | None = None
    seconds: float = 0
    states_path: Omittable[str] = None
    plan: Omittable[str] = None
    reason: Omittable[str] = None
    findings: list[Finding] = []
    sha256: str | None = None
    """Of the domain and the problem, so that a resumed run notices a file that has changed."""


class Labelled(BaseModel):
    """An item that the job delivers."""

    label: Label
    plan: str | None = None
    states: str | None = None
    resumed: bool = False
    objects: int | None = None
    maximises: bool = False

    @property
    def merit(self) -> tuple[bool, float, bool, bool]:
        """Of two labels for one task, the one with more is kept."""
        label = self.label
        gain = (label.cost or 0) * (1 if self.maximises else -1)
        is_proof = label.outcome in (Outcome.OPTIMAL, Outcome.UNSOLVABLE)
        return label.outcome.is_answer, gain, is_proof, label.verified


class Problem(BaseModel):
    name: str
    text: str = ""
    faults: list[Finding] = []
    """Why its file could not be read."""
    earlier: Labelled | None = None
    """Its verdict in the run that is resumed."""


class BatchRequest(BaseModel):
    domain: str
    effort: Effort
    seconds_each: float
    include_states: bool
    total: int
    """The number of tasks in all chunks."""
    done: int = 0
    """The number of tasks in the chunks before this one."""
    problems: list[Problem] = []


class BatchEnd(BaseModel):
    findings: list[Finding] = []


LABEL = Job("label", BatchRequest, BatchEnd)
