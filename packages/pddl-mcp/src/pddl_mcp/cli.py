"""The command line. With no arguments it serves."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from mcp_shared.terminal import exit_code, run_command_line, run_with_progress
from pddl_mcp import terminal
from pddl_mcp.config import NAME, Quality
from pddl_mcp.server import SERVICE
from pddl_mcp.tools.generate_plan import GENERATE_PLAN
from pddl_mcp.tools.plan_from_text import PLAN_FROM_TEXT
from pddl_mcp.tools.validate_pddl import VALIDATE_PDDL
from pddl_mcp.tools.validate_plan import VALIDATE_PLAN

Json = Annotated[
    bool, Parameter(name="--json", negative="", help="Print the whole result as JSON.")
]
INVALID_PLAN = 3

app = App(
    name=NAME,
    help="Checked plans for PDDL or plain words. With no command, serve MCP.",
    version=lambda: version(NAME),
    help_epilogue="Exit codes: 0 a plan, or valid; 1 our fault; 2 invalid input; "
    "3 no plan exists, or the plan is not valid; 4 a limit was reached.",
)
app.default(SERVICE.serve)
app.command(SERVICE.worker)


@app.command
def plan(
    request: str,
    problem: Path | None = None,
    /,
    *,
    quality: Quality = Quality.BALANCED,
    time_limit: float | None = None,
    task_id: str | None = None,
    as_json: Json = False,
) -> int:
    """Find a plan, and replay it.

    Parameters
    ----------
    request
        A request in words, in quotes; or a PDDL domain file.
    problem
        The PDDL problem file, after a domain.
    quality
        fast: the first plan. balanced: then up to 2 s to improve it. optimal: until proved best.
    time_limit
        Seconds for the whole call.
    task_id
        The name of the output folder.
    """
    options = {"quality": quality, "time_limit": time_limit, "task_id": task_id}
    files = {"domain": Path(request)} if problem or request.lower().endswith(".pddl") else {}
    files |= {"problem": problem} if problem else {}
    if files:
        result = run_with_progress(GENERATE_PLAN, {"task": _paths(files) | options})
    else:
        result = run_with_progress(PLAN_FROM_TEXT, {"text": request, "options": options})
    terminal.show(result, files, as_json)
    return exit_code(result.outcome)


@app.command
def check(domain: Path, problem: Path | None = None, /, *, as_json: Json = False) -> int:
    """Report every fault in a domain, and in a problem if one is given."""
    files = {"domain": domain} | ({"problem": problem} if problem else {})
    result = run_with_progress(VALIDATE_PDDL, _paths(files))
    terminal.show(result, files, as_json)
    return exit_code(result.outcome)


@app.command
def validate(domain: Path, problem: Path, plan: Path, /, *, as_json: Json = False) -> int:
    """Replay a plan, and give its cost or the step that fails."""
    files = {"domain": domain, "problem": problem, "plan": plan}
    result = run_with_progress(VALIDATE_PLAN, _paths(files))
    terminal.show(result, files, as_json)
    return exit_code(result.outcome) or (0 if result.valid else INVALID_PLAN)


def _paths(files: dict[str, Path]) -> dict[str, Any]:
    return {f"{name}_path": str(path) for name, path in files.items()}


def main() -> None:
    run_command_line(app)
