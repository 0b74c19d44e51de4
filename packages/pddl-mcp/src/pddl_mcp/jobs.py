"""What each job does. The fork server imports this, and so loads the engines."""

from typing import Any

from mcp_shared.jobs import Handler
from pddl_mcp import checks, modelling, solving
from pddl_mcp.messages import CHECK_PDDL, CHECK_PLAN, DESCRIBE, INSPECT, MODEL, PLAN

HANDLERS: list[Handler[Any, Any]] = [
    Handler(PLAN, solving.solve),
    Handler(MODEL, lambda request, _: modelling.model(request)),
    Handler(DESCRIBE, lambda request, _: modelling.describe(request)),
    Handler(CHECK_PDDL, lambda request, _: checks.check_pddl_text(request)),
    Handler(CHECK_PLAN, lambda request, _: checks.check_plan(request)),
    Handler(INSPECT, lambda request, _: checks.inspect(request)),
]
