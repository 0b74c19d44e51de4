"""What the tools' calls have in common: time limits, and the answer of a job."""

from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from anyio import to_thread

from mcp_shared.contract import Finding, Result
from mcp_shared.jobs import Ending, JobEnd
from solver_mcp.config import SolverSettings
from solver_mcp.engines.background import COMPILER
from solver_mcp.inputs import SpecRequest
from solver_mcp.runner import RUNNER
from solver_mcp.tools.arguments import SearchArguments

DEFAULT_SECONDS = 10
CHECK_SECONDS = 60
"""The limit of the tools that do not search."""

ResultT = TypeVar("ResultT", bound=Result)


async def prepare_search(
    arguments: SearchArguments, settings: SolverSettings
) -> tuple[SpecRequest, float, list[Finding]]:
    spec = await to_thread.run_sync(arguments.read_spec)
    given = arguments.time_limit_seconds
    seconds = min(max(1, DEFAULT_SECONDS if given is None else given), settings.max_time_limit)
    message = f"The time limit was set to {seconds:g} s, the nearest allowed."
    note = Finding.note("time_limit_clamped", message, path="timeLimitSeconds")
    return spec, seconds, [] if given in (None, seconds) else [note]


def searching() -> AbstractContextManager[None]:
    return COMPILER.searching() if RUNNER.runs_jobs_here else nullcontext()


def last_answer(end: JobEnd[ResultT]) -> ResultT:
    """The job's last answer, with the reason if it was cut short."""
    result = end.require_answer()
    result.findings += end.findings
    if not result.outcome.succeeded and not result.verified and end.ending is Ending.CRASHED:
        result.outcome = end.outcome_without_answer
    return result
