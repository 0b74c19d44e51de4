"""What `inspect_state` takes and gives, and its job."""

from pydantic import Field

from mcp_shared.contract import Omittable, Result
from mcp_shared.jobs import Job
from pddl_mcp.tools.common import PlanFiles, ReplayRequest


class InspectState(PlanFiles):
    predicates: list[str] | None = Field(None, description="Show only facts of these")
    time: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="Stop just after this time, or after so many steps of an untimed plan",
    )


class StateView(Result):
    failed_step: int | None = None
    facts: list[str] = []
    running: Omittable[list[str]] = None
    open_goals: list[str] = []
    applicable: list[str] = []


INSPECT = Job("inspect", ReplayRequest, StateView)
