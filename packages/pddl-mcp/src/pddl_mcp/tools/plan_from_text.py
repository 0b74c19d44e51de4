"""`plan_from_text`: `generate_plan` for a request in words."""

from mcp_shared.tools import Arguments, Tool
from pddl_mcp.tools.generate_plan.call import Call
from pddl_mcp.tools.generate_plan.modelling import forms
from pddl_mcp.tools.generate_plan.modelling.pipeline import plan_modelled
from pddl_mcp.tools.generate_plan.schema import Options, PlanResult


class PlanFromText(Arguments):
    text: str
    options: Options | None = None


async def plan_from_text(arguments: PlanFromText) -> PlanResult:
    request = forms.from_text(arguments.text, "text")
    return await plan_modelled(request, Call(arguments.options or Options(), "options.", set()))


PLAN_FROM_TEXT = Tool(
    "plan_from_text",
    "generate_plan for plain English or Chinese about a template's subject. Check understood. "
    "Words it cannot read are refused, with the facts so far and their schema: complete them for "
    "generate_plan.",
    PlanFromText,
    PlanResult,
    plan_from_text,
    has_page=True,
)
