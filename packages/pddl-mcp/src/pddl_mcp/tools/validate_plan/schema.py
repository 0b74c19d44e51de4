"""What `validate_plan` takes and gives, and its job."""

from mcp_shared.contract import Omittable, Result
from mcp_shared.jobs import Job
from pddl_mcp.tools.common import JsonNumber, ReplayRequest


class PlanCheck(Result):
    valid: bool = False
    cost: JsonNumber | None = None
    makespan: Omittable[JsonNumber] = None
    violated: Omittable[dict[str, int]] = None
    failed_step: int | None = None
    unmet: list[str] = []
    last_changed_by: dict[str, int] = {}


CHECK_PLAN = Job("check_plan", ReplayRequest, PlanCheck)
