"""The jobs of this server, and their requests."""

from enum import StrEnum

from pydantic import BaseModel

from mcp_shared.jobs import Job
from pddl_mcp.results import PddlCheck, PlanCheck, PlanResult, StateView


class Quality(StrEnum):
    FAST = "fast"
    BALANCED = "balanced"
    OPTIMAL = "optimal"


class OwnPlanner(BaseModel):
    """What the operator has put in place of the bundled Fast Downward and the portfolio."""

    command: list[str] = []
    search: str = ""


class PlanRequest(BaseModel):
    domain: str
    problem: str
    quality: Quality
    own_planner: OwnPlanner


class PddlRequest(BaseModel):
    domain: str
    problem: str | None


class ReplayRequest(BaseModel):
    domain: str
    problem: str
    plan: str
    predicates: list[str] | None = None


PLAN = Job("plan", PlanRequest, PlanResult)
CHECK_PDDL = Job("check_pddl", PddlRequest, PddlCheck)
CHECK_PLAN = Job("check_plan", ReplayRequest, PlanCheck)
INSPECT = Job("inspect", ReplayRequest, StateView)
