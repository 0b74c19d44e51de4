"""The subcommands, which print for a person."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

from cyclopts import App, Parameter

from mcp_shared.terminal import exit_code, run_command_line, run_with_progress
from mcp_shared.tools import ResultT, Tool
from solver_mcp.engines.background import COMPILER
from solver_mcp.server import SERVICE
from solver_mcp.terminal import lines
from solver_mcp.tools.calls import DEFAULT_SECONDS
from solver_mcp.tools.diagnose_infeasible import DIAGNOSE_INFEASIBLE
from solver_mcp.tools.explain_solution import EXPLAIN_SOLUTION
from solver_mcp.tools.solve import SOLVE
from solver_mcp.tools.validate_spec import VALIDATE_SPEC

Json = Annotated[bool, Parameter(negative=(), help="Print the whole result as JSON.")]
Spec = Annotated[str, Parameter(help="A JSON file.")]
Seconds = Annotated[float, Parameter(help="Seconds for the whole call.")]

_app = App(
    name="solver-mcp",
    help="Solve assignment, routing and scheduling problems. With no command, serve MCP.\n\n"
    "Exits with 0 for an answer, 1 for an error, 2 for invalid input, 3 for unsolvable and 4 for "
    "unknown.",
    version=lambda: version("solver-mcp"),
)
_app.default(SERVICE.serve)
_app.command(SERVICE.worker)


def run() -> NoReturn:
    run_command_line(_app)


@_app.command
def validate(spec: Spec, /, *, json: Json = False) -> int:
    """List a spec's errors and warnings."""
    return _call(VALIDATE_SPEC, {"specPath": spec}, lambda _: (), json)


@_app.command
def solve(
    spec: Spec,
    /,
    *,
    time_limit: Seconds = DEFAULT_SECONDS,
    seed: Annotated[int, Parameter(help="The random seed.")] = 0,
    initial: Annotated[str | None, Parameter(help="A result.json to start from.")] = None,
    freeze_until: Annotated[
        str | None, Parameter(help="Keep what --initial began before this time, as in 11:00.")
    ] = None,
    json: Json = False,
) -> int:
    """Solve a spec and print the checked answer."""
    arguments = {"specPath": spec, "timeLimitSeconds": time_limit, "seed": seed, "initial": initial}
    arguments["freezeUntil"] = freeze_until
    return _call(SOLVE, arguments, lines.solution, json)


@_app.command
def explain(
    spec: Spec,
    assignments: Annotated[
        str, Parameter(help="A result.json, or JSON of assignments or sequences.")
    ],
    /,
    *,
    top: Annotated[int, Parameter(help="Matches shown for each rule.")] = 10,
    what_if: Annotated[tuple[str, ...], Parameter(negative=(), help="A move: ENTITY=VALUE.")] = (),
    json: Json = False,
) -> int:
    """Score an assignment rule by rule, worst matches first."""
    moves = {entity: value or None for entity, _, value in (x.partition("=") for x in what_if)}
    arguments = {"specPath": spec, "assignments": assignments, "topN": top, "whatIf": moves}
    return _call(EXPLAIN_SOLUTION, arguments, lines.explanation, json)


@_app.command
def diagnose(spec: Spec, /, *, time_limit: Seconds = DEFAULT_SECONDS, json: Json = False) -> int:
    """Say why the hard rules cannot be met, and what would cure that."""
    arguments = {"specPath": spec, "timeLimitSeconds": time_limit}
    return _call(DIAGNOSE_INFEASIBLE, arguments, lines.diagnosis, json)


@_app.command(name="compile")
def compile_ahead() -> None:
    """Compile the searches now, so that the first answer is as good as any."""
    from solver_mcp.engines.precompile import compile_kernels

    COMPILER.start()  # which takes the other cores
    compile_kernels()


def _call(
    tool: Tool[Any, ResultT],
    arguments: Mapping[str, Any],
    describe: Callable[[ResultT], Iterable[str]],
    json: bool,
) -> int:
    result = run_with_progress(tool, arguments)
    if json:
        _show(result.model_dump_json(indent=2))
    else:
        _show("\n".join(map(_printable, [lines.heading(result), *describe(result)])))
        for finding in result.findings:
            print(_printable(f"{finding.severity}: {finding}"), file=sys.stderr)
    return exit_code(result.outcome)


def _show(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # as after `| head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _printable(line: str) -> str:
    """Ids are the user's text, and must not steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
