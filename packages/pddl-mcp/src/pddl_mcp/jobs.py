"""What each job does. The fork server imports this, and so loads the engines."""

from typing import Any

from mcp_shared.jobs import Handler
from pddl_mcp import checks, solving
from pddl_mcp.messages import CHECK_PDDL, CHECK_PLAN, INSPECT, PLAN

HANDLERS: list[Handler[Any, Any]] = [
    Handler(PLAN, solving.solve),
    Handler(CHECK_PDDL, lambda request, _: checks.check_pddl_text(request)),
    Handler(CHECK_PLAN, lambda request, _: checks.check_plan(request)),
    Handler(INSPECT, lambda request, _: checks.inspect(request)),
]
