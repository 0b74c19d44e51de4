"""The sections of an answer's page, in the order in which a reader wants them."""

from collections.abc import Iterable, Sequence

from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.page import Page, Section
from solver_mcp.pictures import grids, scores
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.maps import map_section
from solver_mcp.pictures.schedule import schedule_section
from solver_mcp.pictures.sketch import Sketch
from solver_mcp.results import AnswerResult


def answer_page(result: AnswerResult, sketches: Sequence[str]) -> Page:
    """`sketches` are as the job delivered them: none, if it was cut short."""
    answer = Answer(result, Sketch.model_validate_json(sketches[-1]) if sketches else Sketch())
    times_add_nothing = grids.is_roster(answer) or (answer.chart and answer.sketch.is_travel_only)
    parts: list[Iterable[Section]] = [
        map_section(answer),
        () if times_add_nothing else schedule_section(answer),
        ()
        if result.schedule and len(answer.sketch.values) == 1 and not result.sequences
        else grids.assignment(answer),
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
        "solver-mcp", title, result, result.message, _figures(result), sections, caveat=caveat
    )


def _figures(result: AnswerResult) -> dict[str, str | float | None]:
    figures: dict[str, str | float | None] = {}
    if score := result.score:
        figures |= {"Hard": score.hard, "Medium": score.medium or None, "Soft": score.soft}
    figures |= {"Soft bound": result.bound, "Entities": len(result.assignments)}
    if stats := result.solver_stats:
        figures |= {"Seconds": round(stats.elapsed_millis / 1000, 2), "Found by": stats.solver}
    return figures
