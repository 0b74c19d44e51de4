"""The run folder of a `solve`."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from mcp_shared.files.runs import Run, claim_run
from mcp_shared.files.spreadsheets import csv_text
from mcp_shared.pages import REPORT, sparing_the_answer, write_report
from solver_mcp.tools.solve.schema import SolveResult

MARKER = ".solver-mcp-run"
_FILES = {
    "spec": "spec.json",
    "result": "result.json",
    "assignments": "assignments.csv",
    "report": REPORT,
    "workbook": "answer.xlsx",
    "calendars": "calendars",
}


def save_run(root: Path, spec: str, result: SolveResult, delivered: Sequence[str]) -> SolveResult:
    """The result, with the paths of its files."""
    slug = re.sub(r"[^a-z0-9]+", "-", (result.name or "").lower())[:40].strip("-") or "spec"
    folder = root.expanduser().resolve() / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{slug}"
    run = claim_run(folder, MARKER, _FILES.values(), "SOLVER_MCP_OUTPUT_DIR")
    run.write_text(_FILES["spec"], spec)
    _write_answer(run, result, delivered)
    paths = {key: run.folder / name for key, name in _FILES.items()}
    written = {key: str(path) for key, path in paths.items() if key == "result" or path.exists()}
    saved = result.model_copy(update={"artifacts": written})
    run.write_json(_FILES["result"], saved.model_dump(mode="json"))
    return saved


def _write_answer(run: Run, result: SolveResult, delivered: Sequence[str]) -> None:
    """The writers are imported here, so that the server starts without them."""
    from solver_mcp.handouts.table import assignment_rows
    from solver_mcp.pictures.answer import Answer
    from solver_mcp.pictures.lists import Lists
    from solver_mcp.pictures.page import answer_page

    lists = Lists(Answer(result))
    with sparing_the_answer():
        lists = Lists(Answer.read(result, delivered))
    run.write_text(_FILES["assignments"], csv_text(assignment_rows(lists)))
    write_report(run, lambda: answer_page(lists))
    with sparing_the_answer():
        from solver_mcp.handouts.workbook import workbook

        run.write_bytes(_FILES["workbook"], workbook(lists))
    with sparing_the_answer():
        if lists.has_dates and lists.fit_calendars:
            from solver_mcp.handouts.calendars import calendars

            for name, content in calendars(lists):
                run.write_bytes(f"{_FILES['calendars']}/{name}", content)
