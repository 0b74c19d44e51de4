"""What a search for a plan may spend, and what it gives."""

from enum import StrEnum

from pydantic import BaseModel

from mcp_shared.contract import Finding, Outcome


class Status(StrEnum):
    SOLVED = "SOLVED"
    UNSOLVABLE = "UNSOLVABLE"  # seen without expanding a state
    EXHAUSTED = "EXHAUSTED"
    OUT_OF_TIME = "OUT_OF_TIME"
    OUT_OF_STATES = "OUT_OF_STATES"
    OUT_OF_MEMORY = "OUT_OF_MEMORY"


class Effort(BaseModel):
    optimal: bool
    max_states: int
    threads: int


class Proof(BaseModel):
    outcome: Outcome = Outcome.UNKNOWN
    status: Status = Status.OUT_OF_TIME
    verified: bool = False
    findings: list[Finding] = []
    search: str | None = None
    plan: str | None = None
    plan_length: int | None = None
    plan_cost: int | float | None = None
    reason: str | None = None
