"""The tools that read and replay, and never search."""

from mcp_shared.tools import Tool
from pddl_mcp.arguments import InspectState, PddlFiles, PlanFiles
from pddl_mcp.config import load_config
from pddl_mcp.messages import CHECK_PDDL, CHECK_PLAN, INSPECT, PddlRequest, ReplayRequest
from pddl_mcp.results import PddlCheck, PlanCheck, StateView
from pddl_mcp.workflow.runner import RUNNER


async def validate_pddl(arguments: PddlFiles) -> PddlCheck:
    texts = arguments.texts("domain", "problem", optional=("problem",))
    request = PddlRequest(domain=texts["domain"], problem=texts.get("problem") or None)
    return (await RUNNER.run(CHECK_PDDL, request, _seconds())).require_answer()


async def validate_plan(arguments: PlanFiles) -> PlanCheck:
    request = ReplayRequest.model_validate(arguments.texts("domain", "problem", "plan"))
    return (await RUNNER.run(CHECK_PLAN, request, _seconds())).require_answer()


async def inspect_state(arguments: InspectState) -> StateView:
    texts = arguments.texts("domain", "problem", "plan", optional=("plan",))
    request = ReplayRequest.model_validate(
        {"plan": "", "predicates": arguments.predicates, **texts}
    )
    return (await RUNNER.run(INSPECT, request, _seconds())).require_answer()


def _seconds() -> float:
    return load_config().default_time_limit


VALIDATE_PDDL = Tool(
    "validate_pddl",
    "Check a PDDL domain, and optionally a problem, without searching. Gives every fault and "
    "likely slip at once, with line, column and a fix.",
    PddlFiles,
    PddlCheck,
    validate_pddl,
    read_only=True,
)
VALIDATE_PLAN = Tool(
    "validate_plan",
    "Replay a plan. Gives valid and cost, or failed_step (from 1; null if only the goal is "
    "unmet), the unmet conditions and the step that last changed each.",
    PlanFiles,
    PlanCheck,
    validate_plan,
    read_only=True,
)
INSPECT_STATE = Tool(
    "inspect_state",
    "Show the state after the first steps of a plan (default: the initial state): true facts, "
    "open goals and applicable actions.",
    InspectState,
    StateView,
    inspect_state,
    read_only=True,
)
