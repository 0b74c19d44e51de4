"""The engines search in threads; this one checks what they report and offers the best."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import JobContext
from solver_mcp.engines import cpsat, greedy
from solver_mcp.engines.interface import Bound, Found, GaveUp, Infeasible, Report, Search
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.requests import SolveRequest
from solver_mcp.results import SolveResult
from solver_mcp.score import OutOfTime, find_feasible
from solver_mcp.solving.ledger import Ledger
from solver_mcp.solving.verdict import verdict
from solver_mcp.spec import Grounding, ground, read_spec

_WIND_DOWN_SECONDS = 0.15
_SECOND_OPINION_SECONDS = 2.0
_REST_PER_CHECK = 4
"""Re-scoring takes at most one part in this many of one core."""

Inbox = SimpleQueue[Report | Future[None]]


def solve(request: SolveRequest, context: JobContext[SolveResult]) -> SolveResult:
    ledger = Ledger(read_spec(request.spec.text, request.spec.file))
    offered = None

    def offer() -> None:
        nonlocal offered
        result = verdict(ledger, request.seconds)
        context.offer(result)
        if result.score != offered:
            offered = result.score
            context.progress(f"Best so far: {offered}")

    offer()
    grounding = ground(ledger.problem)
    _enter_grounding(grounding, ledger)
    inbox: Inbox = SimpleQueue()
    search = Search(
        context.deadline - _WIND_DOWN_SECONDS,
        context.cores,
        context.memory_bytes,
        request.seed,
        inbox.put,
    )
    if ledger.outcome is not Outcome.OPTIMAL and (
        first := greedy.construct(grounding.model, search)
    ):
        _enter(first, ledger, search)
    if ledger.outcome is not Outcome.OPTIMAL:
        offer()
        _run_engines(grounding.model, search, inbox, ledger, offer)
    return verdict(ledger, request.seconds)


def _enter_grounding(grounding: Grounding, ledger: Ledger) -> None:
    ledger.findings += grounding.warnings
    if grounding.impossible:
        ledger.refuted_by.add("counting")
    for level in Level:
        if not grounding.model.on(level):
            ledger.raise_bound(level, 0)
    if rounded := [f'"{each.rule}"' for each in grounding.model.penalties if each.error]:
        message = f"The search rounded the numbers of {', '.join(rounded)}; the score is exact."
        hint = "For a proof, round them in the spec, as in round(x * 100) / 100."
        ledger.findings.append(Finding.note("rounded", message, hint))


def _run_engines(
    model: Model, search: Search, inbox: Inbox, ledger: Ledger, offer: Callable[[], None]
) -> None:
    threads = ThreadPoolExecutor(1, "engine")
    engine = threads.submit(
        cpsat.run, model, search, ledger.choice, start_is_feasible=ledger.is_feasible
    )
    engine.add_done_callback(inbox.put)
    threads.shutdown(wait=False)  # an engine that overruns ends with the job's process
    for batch in _batches(inbox, search.deadline + _WIND_DOWN_SECONDS):
        for report in batch:
            _enter(report, ledger, search)
        offer()
        if not engine.done():
            time.sleep(min(_REST_PER_CHECK * ledger.scoring_seconds, search.seconds_left()))


def _batches(inbox: Inbox, deadline: float) -> Iterator[list[Report]]:
    """What has come in since the last batch, less the finds that later ones supersede."""
    ended = False
    while not ended and (seconds := deadline - time.monotonic()) > 0:
        arrived = []
        with suppress(Empty):
            arrived.append(inbox.get(timeout=seconds))
            while True:
                arrived.append(inbox.get_nowait())
        finds = [each for each in arrived if isinstance(each, Found)]
        stale = {id(find) for find in finds[:-1] if find.interim}
        yield [each for each in arrived if not isinstance(each, Future) and id(each) not in stale]
        for each in arrived:
            if isinstance(each, Future):
                each.result()
                ended = True


def _enter(report: Report, ledger: Ledger, search: Search) -> None:
    match report:
        case Found(engine=engine, choice=choice):
            ledger.consider(ledger.problem.place(choice), engine)
        case Bound(level=level, penalty=penalty):
            ledger.raise_bound(level, penalty)
        case Infeasible(engine=engine) if engine not in ledger.refuted_by:
            ledger.refuted_by.add(engine)
            if len(ledger.refuted_by) == 1:
                _seek_second_opinion(
                    ledger, min(_SECOND_OPINION_SECONDS, search.seconds_left() / 2)
                )
        case GaveUp(engine=engine, reason=reason):
            hint = "Raise that limit, or make the spec smaller."
            message = f"{engine} stopped short: {reason}."
            ledger.findings.append(Finding.note("engine_skipped", message, hint))


def _seek_second_opinion(ledger: Ledger, seconds: float) -> None:
    with suppress(OutOfTime):
        if placements := find_feasible(ledger.problem, time.monotonic() + seconds):
            ledger.consider(placements, "exhaustive search")
        else:
            ledger.refuted_by.add("exhaustive search")
