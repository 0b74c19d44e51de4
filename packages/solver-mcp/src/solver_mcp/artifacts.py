"""The run folder of a `solve`."""

import csv
import io
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from mcp_shared.runs import claim_run
from solver_mcp import printing
from solver_mcp.results import SolveResult

_FILES = {
    "spec": "spec.json",
    "result": "result.json",
    "assignments": "assignments.csv",
    "report": "report.txt",
}
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def save_run(root: Path, spec: str, result: SolveResult) -> SolveResult:
    """The result, with the paths of its files."""
    slug = re.sub(r"[^a-z0-9]+", "-", (result.name or "").lower())[:40].strip("-") or "spec"
    folder = root.expanduser().resolve() / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{slug}"
    run = claim_run(folder, ".solver-mcp-run", _FILES.values(), "SOLVER_MCP_OUTPUT_DIR")
    paths = {key: str(run.folder / name) for key, name in _FILES.items()}
    result = result.model_copy(update={"artifacts": paths})
    run.write_text(_FILES["spec"], spec)
    run.write_text(_FILES["assignments"], _as_csv(result.assignments))
    lines = [printing.heading(result), *printing.solution(result), *map(str, result.findings)]
    run.write_text(_FILES["report"], "\n".join(lines) + "\n")
    run.write_json(_FILES["result"], result.model_dump(mode="json"))
    return result


def _as_csv(assignments: Mapping[str, str | None]) -> str:
    text = io.StringIO()
    rows = [("entity", "value"), *((name, value or "") for name, value in assignments.items())]
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running an id as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
