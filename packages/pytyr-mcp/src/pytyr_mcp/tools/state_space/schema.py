"""What `state_space` takes and gives, and its job."""

from typing import Literal

from pydantic import BaseModel, Field

from mcp_shared.contract import Finding, Omittable
from mcp_shared.jobs import Job
from pytyr_mcp.calls.arguments import TaskArguments
from pytyr_mcp.calls.envelope import Envelope, Part


class SpaceArguments(TaskArguments):
    max_num_states: int = Field(default=100_000, ge=1)
    max_time_seconds: float = Field(default=5.0, gt=0)


class SpaceResult(Envelope):
    TOOL = "tyr.planning.state_space"

    complete: bool = False
    counts: Part = Field(default_factory=dict)
    initial_cost_to_go: int | float | None = None
    cost_unit: Omittable[str] = None
    output_dir: Omittable[str] = None


class SpaceRequest(BaseModel):
    domain: str
    problem: str
    max_states: int


class Lines(BaseModel):
    """An item that the job delivers: more of one of the two files."""

    kind: Literal["states", "transitions"]
    text: str
    goal_states: int = 0


class Survey(BaseModel):
    complete: bool = False
    verified: bool = False
    dead_ends: int | None = None
    initial_cost_to_go: int | float | None = None
    cost_unit: Literal["steps", "metric"] = "steps"
    findings: list[Finding] = []


EXPLORE = Job("explore", SpaceRequest, Survey)
