"""What the servers' command lines have in common."""

import asyncio
import sys
from collections.abc import Mapping
from typing import Any, NoReturn

from cyclopts import App, CycloptsError

from mcp_shared.contract import Outcome
from mcp_shared.jobs.progress import progress_to
from mcp_shared.tools import ArgumentsT, ResultT, Tool

_EXIT_CODES = {
    Outcome.ERROR: 1,
    Outcome.INVALID_INPUT: 2,
    Outcome.UNSOLVABLE: 3,
    Outcome.UNKNOWN: 4,
}


def exit_code(outcome: Outcome) -> int:
    return _EXIT_CODES.get(outcome, 0)


def run_command_line(app: App) -> NoReturn:
    try:
        sys.exit(app(exit_on_error=False, result_action="return_value"))
    except CycloptsError:  # it has printed what is wrong
        sys.exit(exit_code(Outcome.INVALID_INPUT))


def run_with_progress(tool: Tool[ArgumentsT, ResultT], arguments: Mapping[str, Any]) -> ResultT:
    """Show the latest progress message on stderr while the call runs, if that is a terminal."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as display:
        line = display.add_task("Reading")

        async def show(message: str) -> None:
            display.update(line, description=message)

        with progress_to(show):
            return asyncio.run(tool.call(arguments))
