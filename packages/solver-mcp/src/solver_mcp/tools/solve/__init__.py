"""`solve`, on the server's side."""

import time

from anyio import to_thread

from mcp_shared.contract import Failure, Finding
from mcp_shared.settings import load_settings
from mcp_shared.tools import Tool
from solver_mcp.config import SolverSettings
from solver_mcp.inputs import Solution
from solver_mcp.runner import RUNNER
from solver_mcp.tools.calls import last_answer, prepare_search, searching
from solver_mcp.tools.solve.artifacts import save_run
from solver_mcp.tools.solve.brief import in_brief
from solver_mcp.tools.solve.schema import SOLVE_JOB, SolveArguments, SolveRequest, SolveResult


async def _solve(arguments: SolveArguments) -> SolveResult:
    if arguments.detail != "brief":
        return await _solve_in_full(arguments)
    try:
        result = await _solve_in_full(arguments)
    except Failure as failure:
        return in_brief(SolveResult.failed(failure, {}))
    return in_brief(result) if result.artifacts else result  # unsaved, it is the only copy


async def _solve_in_full(arguments: SolveArguments) -> SolveResult:
    started = time.monotonic()
    settings = load_settings(SolverSettings)
    spec, seconds, notes = await prepare_search(arguments, settings)
    request = SolveRequest(
        spec=spec,
        seconds=seconds,
        seed=arguments.seed or 0,
        initial=arguments.initial or Solution(),
        freeze_until=arguments.freeze_until,
    )
    delivered: list[str] = []
    with searching():
        end = await RUNNER.run(SOLVE_JOB, request, seconds, delivered.append, delivered.clear)
    result = last_answer(end).with_findings(*notes)
    if result.solver_stats:
        result.solver_stats.elapsed_millis = round(1000 * (time.monotonic() - started))
    try:
        return await to_thread.run_sync(save_run, settings.output_dir, spec.text, result, delivered)
    except Failure as unsaved:  # the answer is worth more than its copy on disk
        result.findings += [Finding.warning(x.code, x.message, x.hint) for x in unsaved.findings]
        return result


SOLVE = Tool(
    "solve",
    "Give each entity one value under hard, medium and soft rules (rosters, timetables, seating, "
    "packing), a place in a value's list (routes), or a start time (projects, factories). "
    "Answers are re-scored independently. outcome: optimal (proved), solved, unsolvable (proved) "
    "or unknown (a limit came first); the last two return the least bad answer. Over 100 "
    "entities, pass detail: brief and read artifacts.",
    SolveArguments,
    SolveResult,
    _solve,
    has_page=True,
)
