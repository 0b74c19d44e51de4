"""`inspect_state`: the state part-way through a plan."""

from mcp_shared.tools import Tool
from pddl_mcp.config import load_config
from pddl_mcp.runner import RUNNER
from pddl_mcp.tools.common import (
    ReplayRequest,
)
from pddl_mcp.tools.inspect_state.schema import INSPECT, InspectState, StateView


async def inspect_state(arguments: InspectState) -> StateView:
    texts = arguments.texts("domain", "problem", "plan", optional=("plan",))
    request = ReplayRequest.model_validate(
        {"plan": "", "predicates": arguments.predicates, "time": arguments.time, **texts}
    )
    return (await RUNNER.run(INSPECT, request, load_config().default_time_limit)).require_answer()


INSPECT_STATE = Tool(
    "inspect_state",
    "Show the state after the first steps of a plan (default: the initial state): true facts, "
    "open goals and applicable actions.",
    InspectState,
    StateView,
    inspect_state,
    read_only=True,
)
