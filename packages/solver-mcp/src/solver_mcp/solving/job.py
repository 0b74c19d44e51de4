"""Read, score a first answer, ground, search, and offer each better answer on the way."""

from mcp_shared.contract import InvalidInput
from mcp_shared.jobs import JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.allowance import Allowance
from solver_mcp.assignments import read_start
from solver_mcp.grounding import ground
from solver_mcp.pictures.sketching import sketch
from solver_mcp.requests import SolveRequest
from solver_mcp.results import SolveResult
from solver_mcp.solving.ledger import Ledger
from solver_mcp.solving.portfolio import Budget, Portfolio
from solver_mcp.solving.verdict import verdict
from solver_mcp.spec import read_spec

_SHARE_ONCE_REFUTED = 0.2


def solve(request: SolveRequest, context: JobContext[SolveResult]) -> SolveResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    start, stale = read_start(problem, request.initial)
    try:
        ledger = Ledger(problem, start)
    except InvalidInput:
        ground(problem)  # which finds the failures of the other rules too
        raise
    ledger.findings += stale
    offered = None

    def offer() -> None:
        nonlocal offered
        if (state := (ledger.best.penalties, ledger.outcome)) != offered:
            offered, result = state, verdict(ledger, request.seconds)
            context.offer(result)
            context.progress(f"Best so far: {result.score}")

    offer()
    once_refuted = max(1, _SHARE_ONCE_REFUTED * request.seconds)
    budget = Budget(
        context.deadline, context.cores, context.memory_bytes, request.seed, once_refuted
    )
    Portfolio(ledger, budget, offer).run(ground(problem), start)
    context.offer(result := verdict(ledger, request.seconds))
    with sparing_the_answer():
        if not (allowance := Allowance(context.deadline)).is_spent:
            context.deliver(sketch(problem, ledger.best, ledger.history, allowance))
    return result
