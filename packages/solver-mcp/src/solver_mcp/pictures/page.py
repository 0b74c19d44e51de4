"""The sections of an answer's page, in the order in which a reader wants them."""

from collections.abc import Iterable

from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.page import Page, Section
from solver_mcp.pictures import grids, scores
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.changes import changes_section, unassigned_section
from solver_mcp.pictures.handouts import handouts_section
from solver_mcp.pictures.lists import Lists
from solver_mcp.pictures.maps import map_section
from solver_mcp.pictures.schedule import schedule_section


def answer_page(lists: Lists) -> Page:
    answer, result = lists.answer, lists.answer.result
    times_add_nothing = grids.is_roster(answer) or (answer.chart and answer.sketch.is_travel_only)
    parts: list[Iterable[Section]] = [
        map_section(answer),
        () if times_add_nothing else schedule_section(answer),
        () if answer.is_project else grids.assignment(answer),
        unassigned_section(answer),
        changes_section(answer),
        handouts_section(lists),
        scores.by_constraint(answer),
        scores.over_time(answer),
        scores.loads(answer),
        scores.costliest_matches(answer),
    ]
    sections: list[Section] = []
    for part in parts:
        with sparing_the_answer():
            sections += part
    title = result.name or "Answer"
    left_out = sum(value is None for value in result.assignments.values())
    caveat = f"{left_out:,} of {len(result.assignments):,} unassigned" * bool(left_out)
    return Page(
        "solver-mcp", title, result, result.message, _figures(answer), sections, caveat=caveat
    )


def _figures(answer: Answer) -> dict[str, str | float | None]:
    result = answer.result
    figures: dict[str, str | float | None] = {answer.noun.capitalize(): len(result.assignments)}
    if score := result.score:
        figures |= {"Hard": score.hard, "Medium": score.medium or None, "Soft": score.soft}
    figures |= {"Soft bound": result.bound, "Changes": len(result.changes or ()) or None}
    if stats := result.solver_stats:
        figures |= {"Seconds": round(stats.elapsed_millis / 1000, 2), "Found by": stats.solver}
    return figures
