"""`generate_plan`: a checked plan, or why there is none."""

from mcp_shared.jobs import LocalPart
from mcp_shared.tools import Tool
from pddl_mcp.config import OwnPlanner, load_config
from pddl_mcp.engines.installation import fast_downward_command
from pddl_mcp.runner import RUNNER
from pddl_mcp.tools.generate_plan.call import Call
from pddl_mcp.tools.generate_plan.modelling import forms
from pddl_mcp.tools.generate_plan.modelling.pipeline import plan_modelled
from pddl_mcp.tools.generate_plan.schema import PLAN, GeneratePlan, PlanRequest, PlanResult


async def generate_plan(arguments: GeneratePlan) -> PlanResult:
    request, used = forms.from_task(arguments.task)
    call = Call(arguments.task, "task.", used)
    if request:
        return await plan_modelled(request, call)
    texts = arguments.task.texts("domain", "problem", within="task.")
    return call.finish(await call.plan(texts["domain"], texts["problem"]))


def _with_own_planner(request: PlanRequest) -> PlanRequest:
    config = load_config()
    command = fast_downward_command(path) if (path := config.fast_downward_path) else []
    request.own_planner = OwnPlanner(command=command, search=config.fast_downward_search)
    return request


RUNNER.add_local_part(LocalPart(PLAN, _with_own_planner))

GENERATE_PLAN = Tool(
    "generate_plan",
    "Find a checked plan for a template's facts or for PDDL: numbers, durative actions, timed "
    "literals such as (at 9 (open)), :constraints such as (always ...) and (within 12 ...), and "
    "preferences weighed by (is-violated name) in the :metric. "
    "outcome is optimal or solved (a checked plan), unsolvable (proved; see reason and "
    "repairs), unknown (a limit was reached; a plan may exist) or invalid_input "
    "(findings give each fault's line and a fix).",
    GeneratePlan,
    PlanResult,
    generate_plan,
    has_page=True,
)
