"""The run folder of a `solve`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from mcp_shared.files.runs import claim_run
from mcp_shared.files.spreadsheets import csv_text
from mcp_shared.pages import REPORT, write_report
from solver_mcp.pictures.page import answer_page
from solver_mcp.results import Span
from solver_mcp.tools.solve.schema import SolveResult

MARKER = ".solver-mcp-run"
_FILES = {
    "spec": "spec.json",
    "result": "result.json",
    "assignments": "assignments.csv",
    "report": REPORT,
}


def save_run(root: Path, spec: str, result: SolveResult, sketches: Sequence[str]) -> SolveResult:
    """The result, with the paths of its files."""
    slug = re.sub(r"[^a-z0-9]+", "-", (result.name or "").lower())[:40].strip("-") or "spec"
    folder = root.expanduser().resolve() / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{slug}"
    run = claim_run(folder, MARKER, _FILES.values(), "SOLVER_MCP_OUTPUT_DIR")
    paths = {key: str(run.folder / name) for key, name in _FILES.items()}
    run.write_text(_FILES["spec"], spec)
    run.write_text(_FILES["assignments"], csv_text(_rows(result)))
    if not write_report(run, lambda: answer_page(result, sketches)):
        del paths["report"]
    saved = result.model_copy(update={"artifacts": paths})
    run.write_json(_FILES["result"], saved.model_dump(mode="json"))
    return saved


def _rows(result: SolveResult) -> Iterator[Sequence[str | float | None]]:
    """A SEQUENCE's come list by list, in order, and then the unassigned."""
    if result.sequences is None and result.schedule is not None:
        yield from _timetable(result.assignments, result.schedule)
        return
    if result.sequences is None or result.schedule is None:
        yield from (("entity", "value"), *result.assignments.items())
        return
    yield "entity", "value", "index", "start", "end"
    for value, entities in result.sequences.items():
        for index, entity in enumerate(entities):
            yield entity, value, index, result.schedule[entity].start, result.schedule[entity].end
    yield from ((name, *[None] * 4) for name, value in result.assignments.items() if value is None)


def _timetable(
    assignments: Mapping[str, str | None], schedule: Mapping[str, Span]
) -> Iterator[Sequence[str | float | None]]:
    """By start, and then the unassigned."""
    columns = 6 if any(span.start_date for span in schedule.values()) else 4
    yield ("entity", "value", "start", "end", "startDate", "endDate")[:columns]
    for name, x in schedule.items():
        yield (name, assignments[name], x.start, x.end, x.start_date, x.end_date)[:columns]
    yield from ((x, *[None] * (columns - 1)) for x, value in assignments.items() if value is None)
