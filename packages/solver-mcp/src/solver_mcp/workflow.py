"""The tools: read the arguments, run a job, save the run, answer."""

import time
from typing import Any, TypeVar

from anyio import to_thread

from mcp_shared.contract import Failure, Finding, Result
from mcp_shared.jobs import Ending, JobEnd
from mcp_shared.settings import load_settings
from mcp_shared.tools import Tool
from solver_mcp import requests
from solver_mcp.arguments import (
    ExplainArguments,
    GuideArguments,
    SearchArguments,
    SolveArguments,
    SpecArguments,
)
from solver_mcp.artifacts import save_run
from solver_mcp.compiling import compile_in_background
from solver_mcp.results import (
    DiagnoseResult,
    ExplainResult,
    GuideResult,
    SolveResult,
    ValidateResult,
)
from solver_mcp.runner import RUNNER
from solver_mcp.settings import SolverSettings

DEFAULT_SECONDS = 10
CHECK_SECONDS = 60
"""The limit of the tools that do not search."""

ResultT = TypeVar("ResultT", bound=Result)


async def _modeling_guide(arguments: GuideArguments) -> GuideResult:
    request = requests.GuideRequest(topic=arguments.topic)
    return _answer(await RUNNER.run(requests.GUIDE, request, CHECK_SECONDS))


async def _validate_spec(arguments: SpecArguments) -> ValidateResult:
    spec = await to_thread.run_sync(arguments.read_spec)
    return _answer(await RUNNER.run(requests.VALIDATE, spec, CHECK_SECONDS))


async def _solve(arguments: SolveArguments) -> SolveResult:
    started = time.monotonic()
    settings = load_settings(SolverSettings)
    spec, seconds, notes = await _prepare_search(arguments, settings)
    request = requests.SolveRequest(
        spec=spec,
        seconds=seconds,
        seed=arguments.seed or 0,
        initial=arguments.initial or requests.Solution(),
    )
    sketches: list[str] = []
    end = await RUNNER.run(requests.SOLVE, request, seconds, sketches.append, sketches.clear)
    result = _answer(end).with_findings(*notes)
    if result.solver_stats:
        result.solver_stats.elapsed_millis = round(1000 * (time.monotonic() - started))
    try:
        return await to_thread.run_sync(save_run, settings.output_dir, spec.text, result, sketches)
    except Failure as unsaved:  # the answer is worth more than its copy on disk
        result.findings += [Finding.warning(x.code, x.message, x.hint) for x in unsaved.findings]
        return result


async def _explain_solution(arguments: ExplainArguments) -> ExplainResult:
    top = 10 if arguments.top_n is None else min(max(1, arguments.top_n), 100)
    request = requests.ExplainRequest(
        spec=await to_thread.run_sync(arguments.read_spec),
        solution=arguments.read_solution(),
        what_if=arguments.what_if or {},
        top=top,
    )
    return _answer(await RUNNER.run(requests.EXPLAIN, request, CHECK_SECONDS))


async def _diagnose_infeasible(arguments: SearchArguments) -> DiagnoseResult:
    spec, seconds, notes = await _prepare_search(arguments, load_settings(SolverSettings))
    end = await RUNNER.run(requests.DIAGNOSE, requests.DiagnoseRequest(spec=spec), seconds)
    return _answer(end).with_findings(*notes)


async def _prepare_search(
    arguments: SearchArguments, settings: SolverSettings
) -> tuple[requests.SpecRequest, float, list[Finding]]:
    if RUNNER.runs_jobs_here:
        compile_in_background()
    spec = await to_thread.run_sync(arguments.read_spec)
    given = arguments.time_limit_seconds
    seconds = min(max(1, DEFAULT_SECONDS if given is None else given), settings.max_time_limit)
    message = f"The time limit was set to {seconds:g} s, the nearest allowed."
    note = Finding.note("time_limit_clamped", message, path="timeLimitSeconds")
    return spec, seconds, [] if given in (None, seconds) else [note]


def _answer(end: JobEnd[ResultT]) -> ResultT:
    """The job's last answer, with the reason if it was cut short."""
    result = end.require_answer()
    result.findings += end.findings
    if not result.outcome.succeeded and not result.verified and end.ending is Ending.CRASHED:
        result.outcome = end.outcome_without_answer
    return result


MODELING_GUIDE = Tool(
    "modeling_guide",
    "How to write a spec: every constraint type and the expression language. Read it first.",
    GuideArguments,
    GuideResult,
    _modeling_guide,
    read_only=True,
)
VALIDATE_SPEC = Tool(
    "validate_spec",
    "Check a spec without solving it: all errors at once with fixes, and warnings for rules "
    "that can never fire or be met.",
    SpecArguments,
    ValidateResult,
    _validate_spec,
    read_only=True,
)
SOLVE = Tool(
    "solve",
    "Give each entity one value under hard, medium and soft rules (rosters, timetables, seating, "
    "packing), or a place in a value's list (routes, job shops). Answers are re-scored "
    "independently. outcome: optimal (proved), solved, unsolvable (proved) or unknown (a limit "
    "came first); the last two return the least bad answer.",
    SolveArguments,
    SolveResult,
    _solve,
    has_page=True,
)
EXPLAIN_SOLUTION = Tool(
    "explain_solution",
    "Score any assignment, each constraint's worst matches first, and what moves would change.",
    ExplainArguments,
    ExplainResult,
    _explain_solution,
    read_only=True,
)
DIAGNOSE_INFEASIBLE = Tool(
    "diagnose_infeasible",
    "Why the hard rules cannot be met: a minimal conflict of rules and entities, the rules whose "
    "removal cures it, and the smallest changes of bounds that do, each tried.",
    SearchArguments,
    DiagnoseResult,
    _diagnose_infeasible,
    read_only=True,
    searches=True,
)
TOOLS: list[Tool[Any, Any]] = [
    MODELING_GUIDE,
    VALIDATE_SPEC,
    SOLVE,
    EXPLAIN_SOLUTION,
    DIAGNOSE_INFEASIBLE,
]
