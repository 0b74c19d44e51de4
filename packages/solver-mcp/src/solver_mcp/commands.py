"""The subcommands, which print for a person."""

import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

from mcp_shared.contract import Outcome
from solver_mcp.results import SolveResult
from solver_mcp.workflow import DEFAULT_SECONDS, SOLVE

EXIT_CODES = {Outcome.ERROR: 1, Outcome.INVALID_INPUT: 2, Outcome.UNSOLVABLE: 3, Outcome.UNKNOWN: 4}

_app = App(
    name="solver-mcp",
    help="Solve assignment problems. With no arguments, serve MCP on stdio.",
    version=lambda: version("solver-mcp"),
    result_action="return_value",
)


def run() -> int:
    try:
        return int(_app(exit_on_error=False) or 0)
    except CycloptsError:
        return EXIT_CODES[Outcome.INVALID_INPUT]


@_app.command
def solve(
    spec: str,
    /,
    *,
    time_limit: float = DEFAULT_SECONDS,
    seed: int = 0,
    json: Annotated[bool, Parameter(negative=())] = False,
) -> int:
    """Solve a spec and print the checked answer.

    Exits with 0 for an answer, 1 for an error, 2 for invalid input, 3 for unsolvable and 4 for
    unknown.

    Parameters
    ----------
    spec
        A JSON file.
    time_limit
        Seconds for the whole call.
    seed
        The random seed.
    json
        Print the whole result as JSON.
    """
    result = SOLVE.call_blocking({"specPath": spec, "timeLimitSeconds": time_limit, "seed": seed})
    if json:
        _show(result.model_dump_json(indent=2))
    else:
        _show("\n".join(map(_printable, _lines(result))))
        for finding in result.findings:
            print(_printable(f"{finding.severity}: {finding}"), file=sys.stderr)
    return EXIT_CODES.get(result.outcome, 0)


def _show(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # as after `| head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _lines(result: SolveResult) -> Iterator[str]:
    heading = f"{result.outcome}{', verified' if result.verified else ''}"
    if result.score is None:
        yield heading
        return
    yield from (f"{heading}. {result.message}", "")
    width = max(map(len, [*result.assignments, *(rule.id for rule in result.per_constraint)]))
    for entity, value in result.assignments.items():
        yield f"  {entity:{width}}  {value}"
    yield ""
    for rule in result.per_constraint:
        levels = {"hard": rule.hard, "medium": rule.medium, "soft": rule.soft}
        cost = "".join(f"{level} {points}" for level, points in levels.items() if points)
        yield f"  {rule.id:{width}}  {cost or 'met'}"
    if result.artifacts:
        yield from ("", f"Saved as {result.artifacts['result']}")


def _printable(line: str) -> str:
    """Ids are the user's text, and must not steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
