"""The job that labels one parcel of a batch, as the server sees it."""

from pydantic import BaseModel, ConfigDict

from mcp_shared.contract import Finding, Omittable, Outcome
from mcp_shared.jobs import Job
from pytyr_mcp.proving.job import Effort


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


class Problem(BaseModel):
    name: str
    text: str = ""
    faults: list[Finding] = []
    """Why its file could not be read."""
    earlier: Labelled | None = None
    """What the run that is resumed has settled."""


class BatchRequest(BaseModel):
    domain: str
    effort: Effort
    seconds_each: float
    include_states: bool
    total: int
    """The number of tasks in all parcels."""
    done: int = 0
    """The number of tasks in the parcels before this one."""
    problems: list[Problem] = []


class BatchEnd(BaseModel):
    findings: list[Finding] = []


LABEL = Job("label", BatchRequest, BatchEnd)
