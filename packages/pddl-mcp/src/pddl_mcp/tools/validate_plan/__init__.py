"""`validate_plan`: replay a plan."""

from mcp_shared.tools import Tool
from pddl_mcp.config import load_config
from pddl_mcp.runner import RUNNER
from pddl_mcp.tools.common import (
    PlanFiles,
    ReplayRequest,
)
from pddl_mcp.tools.validate_plan.schema import CHECK_PLAN, PlanCheck


async def validate_plan(arguments: PlanFiles) -> PlanCheck:
    request = ReplayRequest.model_validate(arguments.texts("domain", "problem", "plan"))
    return (
        await RUNNER.run(CHECK_PLAN, request, load_config().default_time_limit)
    ).require_answer()


VALIDATE_PLAN = Tool(
    "validate_plan",
    "Replay a plan. Gives valid, cost, makespan and violated preferences; or failed_step (from 1; "
    "null if no one step is at fault), the unmet conditions and the step that last changed "
    "each.",
    PlanFiles,
    PlanCheck,
    validate_plan,
    read_only=True,
)
