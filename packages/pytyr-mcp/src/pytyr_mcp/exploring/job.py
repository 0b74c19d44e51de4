"""The exploring job, as the server sees it."""

from typing import Literal

from pydantic import BaseModel

from mcp_shared.contract import Finding
from mcp_shared.jobs import Job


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
