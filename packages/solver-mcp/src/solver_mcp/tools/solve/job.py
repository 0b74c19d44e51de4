"""Read, score a first answer, ground, search, and offer each better answer on the way."""

import time

from mcp_shared.contract import InvalidInput
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.allowance import Allowance
from solver_mcp.diagnosis.unassigned import obstacles
from solver_mcp.grounding import ground
from solver_mcp.inputs import Solution
from solver_mcp.pictures.cataloguing import catalogue, unclear_dates
from solver_mcp.pictures.sketch import Delivery
from solver_mcp.pictures.sketching import sketch
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.portfolio import Budget, Portfolio
from solver_mcp.spec import read_spec
from solver_mcp.tools.itineraries import frozen_until
from solver_mcp.tools.solutions import read_start
from solver_mcp.tools.solve.changes import Baseline
from solver_mcp.tools.solve.resuming import resumed
from solver_mcp.tools.solve.schema import SOLVE_JOB, SolveRequest, SolveResult
from solver_mcp.tools.solve.verdict import verdict

_SHARE_ONCE_REFUTED = 0.2
_SHARE_FOR_OBSTACLES = 0.04
_SECONDS_FOR_OBSTACLES = 1.0
_SECONDS_TO_SAVE_AN_ENTITY, _SHARE_FOR_FILES = 80e-6, 0.05
"""The search ends this much sooner, so that the workbook and calendars do not delay the reply."""


def solve(request: SolveRequest, context: JobContext[SolveResult]) -> SolveResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    start, stale = read_start(problem, request.initial)
    if request.freeze_until is not None:
        if problem.activities:
            problem = resumed(problem, request.initial, request.freeze_until)
        else:
            problem = frozen_until(problem, request.initial, start, request.freeze_until)
        start, stale = read_start(problem, request.initial)
    try:
        incumbent = Incumbent(problem, start)
    except InvalidInput:
        ground(problem)  # which finds the failures of the other rules too
        raise
    incumbent.findings += stale
    baseline = Baseline(problem, request.initial, start) if request.initial != Solution() else None
    offered = None

    def report() -> SolveResult:
        result = verdict(incumbent, request.seconds)
        result.changes = baseline.changes(result) if baseline else None
        return result

    def offer() -> None:
        nonlocal offered
        if (
            state := (incumbent.best.penalties, incumbent.outcome, len(incumbent.searched_by))
        ) != offered:
            offered, result = state, report()
            context.offer(result)
            context.progress(f"Best so far: {result.score}")

    offer()
    with sparing_the_answer():
        context.deliver(Delivery(catalogue=(listed := catalogue(problem, request.spec))))
        incumbent.findings += unclear_dates(listed)
    once_refuted = max(1, _SHARE_ONCE_REFUTED * request.seconds)
    spare = problem.data.allow_unassigned * min(0.25, _SHARE_FOR_OBSTACLES * request.seconds)
    for_files = _SECONDS_TO_SAVE_AN_ENTITY * len(problem.data.entities)
    deadline = context.deadline - min(for_files, _SHARE_FOR_FILES * request.seconds)
    budget = Budget(
        deadline - spare, context.cores, context.memory_bytes, request.seed, once_refuted
    )
    Portfolio(incumbent, budget, offer).run(ground(problem), start)
    context.offer(result := report())
    if None in result.assignments.values():
        end = min(deadline - spare / 5, time.monotonic() + _SECONDS_FOR_OBSTACLES)
        result.unassigned = obstacles(problem, incumbent.best, end)
        context.offer(result)
    with sparing_the_answer():
        if not (allowance := Allowance(context.deadline)).is_spent:
            drawn = sketch(problem, incumbent.best, incumbent.history, allowance)
            context.deliver(Delivery(sketch=drawn))
    return result


HANDLERS = [Handler(SOLVE_JOB, solve)]
