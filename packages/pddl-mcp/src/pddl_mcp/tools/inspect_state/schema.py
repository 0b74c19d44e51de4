"""What `inspect_state` takes and gives, and its job."""

from pydantic import Field

from mcp_shared.contract import Result
from mcp_shared.jobs import Job
from pddl_mcp.tools.common import PlanFiles, ReplayRequest


class InspectState(PlanFiles):
    predicates: list[str] | None = Field(None, description="Show only facts of these")


class StateView(Result):
    failed_step: int | None = None
    facts: list[str] = []
    open_goals: list[str] = []
    applicable: list[str] = []


INSPECT = Job("inspect", ReplayRequest, StateView)
