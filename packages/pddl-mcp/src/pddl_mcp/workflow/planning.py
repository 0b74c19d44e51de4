"""The tools that plan, and the one that lists the templates."""

import time

from mcp_shared.tools import Tool
from pddl_mcp.arguments import GeneratePlan, ListTemplates, Options, PlanFromText
from pddl_mcp.config import load_config
from pddl_mcp.messages import DESCRIBE, TemplateQuery
from pddl_mcp.results import PlanResult, TemplateList
from pddl_mcp.workflow import forms
from pddl_mcp.workflow.call import Call
from pddl_mcp.workflow.modelled import plan_modelled
from pddl_mcp.workflow.runner import answer


async def generate_plan(arguments: GeneratePlan) -> PlanResult:
    request, used = forms.from_task(arguments.task)
    call = Call(arguments.task, "task", used)
    if request:
        return await plan_modelled(request, call)
    texts = arguments.task.texts("domain", "problem", within="task.")
    return call.finish(await call.plan(texts["domain"], texts["problem"]))


async def plan_from_text(arguments: PlanFromText) -> PlanResult:
    request = forms.from_text(arguments.text, "text")
    return await plan_modelled(request, Call(arguments.options or Options(), "options", set()))


async def list_templates(arguments: ListTemplates) -> TemplateList:
    deadline = time.monotonic() + load_config().default_time_limit
    return await answer(DESCRIBE, TemplateQuery(name=arguments.name), deadline)


GENERATE_PLAN = Tool(
    "generate_plan",
    "Find a plan for a PDDL task (classical, numeric or temporal) or for a template's facts, and "
    "replay it to check it. "
    "outcome is optimal or solved (a checked plan), unsolvable (proved; see reason, and repairs "
    "to :init that were tried), unknown (a limit was reached; a plan may exist) or invalid_input "
    "(findings give each fault's line and a fix).",
    GeneratePlan,
    PlanResult,
    generate_plan,
    has_page=True,
)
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
LIST_TEMPLATES = Tool(
    "list_templates",
    "List the built-in domains that take JSON facts in place of PDDL. With a name: its facts' "
    "schema, an example and its domain.",
    ListTemplates,
    TemplateList,
    list_templates,
    read_only=True,
)
