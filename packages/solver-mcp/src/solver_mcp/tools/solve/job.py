"""Read, score a first answer, ground, search, and offer each better answer on the way."""

from mcp_shared.contract import InvalidInput
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.allowance import Allowance
from solver_mcp.grounding import ground
from solver_mcp.pictures.sketching import sketch
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.portfolio import Budget, Portfolio
from solver_mcp.spec import read_spec
from solver_mcp.tools.solutions import read_start
from solver_mcp.tools.solve.schema import SOLVE_JOB, SolveRequest, SolveResult
from solver_mcp.tools.solve.verdict import verdict

_SHARE_ONCE_REFUTED = 0.2


def solve(request: SolveRequest, context: JobContext[SolveResult]) -> SolveResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    start, stale = read_start(problem, request.initial)
    try:
        incumbent = Incumbent(problem, start)
    except InvalidInput:
        ground(problem)  # which finds the failures of the other rules too
        raise
    incumbent.findings += stale
    offered = None

    def offer() -> None:
        nonlocal offered
        if (
            state := (incumbent.best.penalties, incumbent.outcome, len(incumbent.searched_by))
        ) != offered:
            offered, result = state, verdict(incumbent, request.seconds)
            context.offer(result)
            context.progress(f"Best so far: {result.score}")

    offer()
    once_refuted = max(1, _SHARE_ONCE_REFUTED * request.seconds)
    budget = Budget(
        context.deadline, context.cores, context.memory_bytes, request.seed, once_refuted
    )
    Portfolio(incumbent, budget, offer).run(ground(problem), start)
    context.offer(result := verdict(incumbent, request.seconds))
    with sparing_the_answer():
        if not (allowance := Allowance(context.deadline)).is_spent:
            context.deliver(sketch(problem, incumbent.best, incumbent.history, allowance))
    return result


HANDLERS = [Handler(SOLVE_JOB, solve)]
