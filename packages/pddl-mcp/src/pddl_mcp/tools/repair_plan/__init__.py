"""`repair_plan`: the closest plan after a surprise."""

from mcp_shared.tools import Tool
from pddl_mcp.runner import answer
from pddl_mcp.tools.generate_plan.call import Call
from pddl_mcp.tools.generate_plan.modelling import forms
from pddl_mcp.tools.generate_plan.modelling.pipeline import plan_modelled
from pddl_mcp.tools.generate_plan.modelling.schema import ModelRequest
from pddl_mcp.tools.generate_plan.schema import PlanResult, Resumed
from pddl_mcp.tools.repair_plan.schema import RESUME, Observed, RepairPlan, ResumeRequest

_PDDL = {"domain", "domain_path", "problem", "problem_path"}


async def repair_plan(arguments: RepairPlan) -> PlanResult:
    plan, observed = (
        arguments.texts("plan")["plan"],
        arguments.observed or Observed.model_validate({}),
    )

    async def resume(domain: str, problem: str, deadline: float) -> Resumed:
        request = ResumeRequest(
            domain=domain, problem=problem, plan=plan, done=arguments.done, observed=observed
        )
        return await answer(RESUME, request, deadline)

    request, used = _modelled(arguments)
    call = Call(arguments, "", {*used, "plan", "plan_path", "done", "observed"}, resume)
    if request:
        return await plan_modelled(request, call)
    texts = arguments.texts("domain", "problem")
    return call.finish(await call.plan(texts["domain"], texts["problem"]))


def _modelled(arguments: RepairPlan) -> tuple[ModelRequest | None, set[str]]:
    """As for generate_plan, the first form wins."""
    if not any(getattr(arguments, key) for key in _PDDL):
        if arguments.template:
            request = ModelRequest(template=arguments.template, facts=arguments.facts or {})
            return request, {"template", "facts"}
        if arguments.text is not None:
            return forms.from_text(arguments.text, "text"), {"text"}
    return None, _PDDL


REPAIR_PLAN = Tool(
    "repair_plan",
    "Go on after a surprise. Give the original task and options, as for generate_plan, and the "
    "whole plan. Gives the steps still to take, with the fewest added + dropped. Times keep the "
    "old clock; artifacts has the new problem.",
    RepairPlan,
    PlanResult,
    repair_plan,
    has_page=True,
)
