"""A plan, or why there is none."""

import re
from dataclasses import dataclass, field

from mcp_shared.contract import Outcome
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.markup import clipped, joined, tag
from mcp_shared.pages.page import Page, Section
from mcp_shared.pages.stepper import Scene, plan_section
from mcp_shared.pages.trace import Trace, last_trace
from mcp_shared.pages.widgets import table
from pddl_mcp.pictures.comparisons import plans_section, preferences_section, repair_section
from pddl_mcp.pictures.scenes import SCENES
from pddl_mcp.pictures.timeline import timed_caption, timeline
from pddl_mcp.tools.generate_plan.schema import PlanResult

_TITLES = {"river": "River crossing", "hanoi": "Tower of Hanoi", "jugs": "Water jugs"}


@dataclass
class Exhibits:
    """What a page shows besides the result, gathered as the call goes on."""

    sources: dict[str, str] = field(default_factory=dict)
    sentences: list[str] = field(default_factory=list)
    """The steps of a template's plan, in words."""
    traces: list[str] = field(default_factory=list)
    """As the job delivered them."""
    old_plan: str | None = None
    """For a repair, the steps that were still to come."""


def plan_page(result: PlanResult, exhibits: Exhibits) -> Page:
    sections, sources = [], exhibits.sources
    if result.plan:
        steps = exhibits.sentences or result.plan_content.splitlines()
        if result.plan[0].start is not None:
            steps = list(map(timed_caption, result.plan))
        trace = last_trace(exhibits.traces)
        sections.append(plan_section(steps, trace, _scene(result, trace) if trace else None))
    if exhibits.old_plan is not None and result.outcome.is_answer:
        sections.append(repair_section(exhibits.old_plan, result.plan_content))
    if result.violated:
        sections.append(preferences_section(result.violated))
    if result.plans and len(result.plans) > 1:
        sections.append(plans_section([(each.plan_content, each.cost) for each in result.plans]))
    if result.repairs:
        rows = ((f"{each}", each.plan_length) for each in result.repairs)
        repairs = table(["A plan exists if you", "Its steps"], rows)
        sections.append(Section("Repairs", repairs, "Each was tried, and its plan replayed."))
    if "text" in sources:
        assumed = result.understood.assumptions if result.understood else []
        notes = (tag("p", f"Assumed: {clipped(each, 1000)}", class_="note") for each in assumed)
        request = joined([tag("p", clipped(sources["text"], 4000)), *notes])
        sections.append(Section("The request", request))
    found = result.outcome.is_answer
    figures = {"Steps": len(result.plan), "Cost": result.cost, "Makespan": result.makespan}
    figures |= {"Cost without the rules": result.unconstrained_cost}
    shown = {name: value for name, value in figures.items() if value is not None}
    # Faults have a section of their own, and the steps another.
    summary = result.explanation.partition("\n")[0] if result.engine or not result.findings else ""
    if result.outcome is Outcome.UNKNOWN:
        summary = "No plan was found, and none was ruled out."
    title = _title(result, sources.get("problem", ""))
    return Page(
        "pddl-mcp",
        title,
        result,
        summary,
        shown | {"Found by": result.engine} if found else {},
        sections,
        sources,
    )


def _title(result: PlanResult, problem: str) -> str:
    if result.understood and (template := result.understood.template):
        return _TITLES.get(template, template.capitalize())
    named = re.search(r"\(\s*+problem\s++([^\s()]+)", problem, re.IGNORECASE)
    return named[1] if named else "Planning task"


def _scene(result: PlanResult, trace: Trace) -> Scene | None:
    with sparing_the_answer():
        if result.plan[0].start is not None:
            return timeline(result.plan)
        is_repair = result.kept is not None  # a scene starts from the facts, and a repair does not
        if (understood := result.understood) and understood.template in SCENES and not is_repair:
            return SCENES[understood.template](understood.facts, trace)
    return None
