"""The labelling job, as the server sees it. It names its problems, to keep few in memory."""

from pathlib import Path

from pydantic import BaseModel

from mcp_shared.contract import Finding, Omittable, Outcome
from mcp_shared.jobs import Job
from pytyr_mcp.proving.job import Effort

LABELS_JSONL = "labels.jsonl"


class BatchRequest(BaseModel):
    domain: str
    domain_path: Path
    folder: Path
    names: list[str]
    effort: Effort
    seconds_each: float
    include_states: bool
    resume: Path | None


class Label(BaseModel):
    """One line of labels.jsonl."""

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


class BatchEnd(BaseModel):
    findings: list[Finding] = []


LABEL = Job("label", BatchRequest, BatchEnd)


def plan_path(task: str) -> str:
    return f"plans/{task.removesuffix('.pddl')}.plan"


def states_path(task: str) -> str:
    return f"states/{task.removesuffix('.pddl')}.jsonl"
