"""The jobs of this server, and their requests."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel

from mcp_shared.contract import Finding
from mcp_shared.jobs import Job
from pddl_mcp.results import PddlCheck, PlanCheck, PlanResult, StateView, TemplateList, Understood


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
    own_planner: OwnPlanner = OwnPlanner()
    """Filled in on the machine that runs the job."""


class PddlRequest(BaseModel):
    domain: str
    problem: str | None


class ReplayRequest(BaseModel):
    domain: str
    problem: str
    plan: str
    predicates: list[str] | None = None


class ModelRequest(BaseModel):
    """Words to read, or else a template and its facts."""

    text: str | None = None
    template: str = ""
    facts: Any = None


class Model(BaseModel):
    """A request as PDDL, unless there are faults."""

    understood: Understood
    faults: list[Finding] = []
    domain: str = ""
    problem: str = ""
    sentences: dict[str, str] = {}
    seconds: dict[str, float] = {}
    """For each workflow step that was begun."""


class TemplateQuery(BaseModel):
    name: str | None = None


MODEL = Job("model", ModelRequest, Model)
DESCRIBE = Job("describe", TemplateQuery, TemplateList)
PLAN = Job("plan", PlanRequest, PlanResult)
CHECK_PDDL = Job("check_pddl", PddlRequest, PddlCheck)
CHECK_PLAN = Job("check_plan", ReplayRequest, PlanCheck)
INSPECT = Job("inspect", ReplayRequest, StateView)
