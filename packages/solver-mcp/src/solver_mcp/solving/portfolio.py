"""The engines search in threads; this one checks what they report."""

import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue

from mcp_shared.contract import Finding
from solver_mcp.engines import greedy
from solver_mcp.engines.floors import floor_of
from solver_mcp.engines.interface import Bound, Found, GaveUp, Infeasible, Report, Search
from solver_mcp.engines.lineup import Lineup
from solver_mcp.engines.order_lineup import OrderLineup
from solver_mcp.grounding import Grounding
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.recognition import recognise
from solver_mcp.score import OutOfTime, find_feasible
from solver_mcp.solving.engine_notes import engine_notes
from solver_mcp.solving.interpreted import Interpreter
from solver_mcp.solving.ledger import Ledger

_WIND_DOWN_SECONDS = 0.1
_SECOND_OPINION_SECONDS = 2.0
_REST_PER_CHECK = 8
"""Re-scoring takes at most one part in this many of one core."""
_LEAST_REST_SECONDS = 0.02
_ENGINE_MATTERS = 50
"""With fewer entities, a slower engine seldom gives a worse answer."""
_SWITCH_SECONDS = 0.001
"""The local search needs the interpreter between its slices, and must not wait long for it."""


@dataclass(frozen=True)
class Budget:
    deadline: float
    cores: int
    memory_bytes: int
    seed: int = 0
    seconds_once_refuted: float = float("inf")
    """For making the least bad assignment less bad."""


class Portfolio:
    def __init__(self, ledger: Ledger, budget: Budget, on_news: Callable[[], None]) -> None:
        self._ledger = ledger
        self._budget = budget
        self._on_news = on_news
        self._inbox: SimpleQueue[Report | Future[None]] = SimpleQueue()
        self._unchecked: dict[str, Found] = {}
        self._ranks: dict[str, tuple[float, ...]] = {}
        self._search = Search(
            budget.deadline - _WIND_DOWN_SECONDS,
            budget.cores,
            budget.memory_bytes,
            budget.seed,
            self._inbox.put,
            lambda: ledger.choice,
            lambda: ledger.is_feasible,
            ledger.is_proved,
            lambda: bool(ledger.refuted_by),
        )

    def run(self, grounding: Grounding, start: Mapping[int, int]) -> None:
        ledger, model = self._ledger, grounding.model
        ledger.enter_grounding(grounding)
        for level in (Level.MEDIUM, Level.SOFT):
            if (floor := floor_of(model, level)) is not None:
                ledger.raise_bound(level, floor, if_feasible=True)
        if model.order and not model.order.penalties:
            base, model = model.order.values + 1, replace(model, order=None)
            start = {entity: code % base for entity, code in start.items()}
            self._search = replace(self._search, incumbent=_without_order(ledger, base))
        if not ledger.is_settled and not model.order:
            self._construct(model, start)
        if ledger.is_settled:
            return
        last_checks = min(2 * ledger.scoring_seconds, self._search.seconds_left() / 2)
        given = len(start) - len(ledger.problem.data.pins)
        self._search = replace(
            self._search,
            deadline=self._search.deadline - last_checks,
            is_warm=2 * given > model.entities - len(ledger.problem.data.pins),
        )
        sys.setswitchinterval(_SWITCH_SECONDS)
        lanes = self._lanes(model)
        threads = ThreadPoolExecutor(len(lanes), "engine")
        for lane in lanes:
            threads.submit(lane).add_done_callback(self._inbox.put)
        threads.shutdown(wait=False)  # an engine that overruns ends with the job's process
        try:
            self._follow(len(lanes))
        finally:
            self._search.stop.set()
        if not ledger.is_feasible and ledger.problem.data.allow_unassigned:
            problem = ledger.problem
            ledger.consider(
                problem.place(problem.choice_of(problem.data.pinned)), "leaving all unassigned"
            )

    def _construct(self, model: Model, start: Mapping[int, int]) -> None:
        if first := greedy.construct(model, self._search, start):
            self._ledger.consider(self._ledger.problem.place(first.choice), first.engine)
            self._on_news()

    def _lanes(self, model: Model) -> list[Callable[[], None]]:
        if not model.order:
            return Lineup(model, self._search).lanes()
        recognition = recognise(model, model.order)
        if model.entities >= _ENGINE_MATTERS:
            self._ledger.findings += engine_notes(self._ledger.problem, model.order, recognition)
        interpreter = Interpreter(self._ledger.problem, model)
        return OrderLineup(model, model.order, recognition, self._search, interpreter).lanes()

    def _follow(self, running: int) -> None:
        ledger, search = self._ledger, self._search
        end, next_check = search.deadline + _WIND_DOWN_SECONDS / 2, 0.0
        while running and not ledger.is_settled and (now := time.monotonic()) < end:
            if ledger.refuted_by:
                end = min(end, now + self._budget.seconds_once_refuted)
            if self._unchecked and now >= next_check:
                self._check()
                rest = max(_LEAST_REST_SECONDS, _REST_PER_CHECK * ledger.scoring_seconds)
                next_check = time.monotonic() + rest
                continue
            with suppress(Empty):
                wake = min(end, next_check) if self._unchecked else end
                running -= self._take(self._inbox.get(timeout=wake - now))
                if search.stop.is_set():  # an engine has searched everything
                    break
        while not self._inbox.empty():
            self._take(self._inbox.get())
        self._check()

    def _take(self, report: Report | Future[None]) -> bool:
        """Whether it is the end of a lane."""
        ledger = self._ledger
        match report:
            case Future():
                report.result()
            case Found(engine=engine, rank=rank) if rank <= self._ranks.get(engine, rank):
                self._unchecked[engine], self._ranks[engine] = report, rank
            case Bound(level=level, penalty=penalty, if_feasible=if_feasible):
                ledger.raise_bound(level, penalty, if_feasible=if_feasible)
            case Infeasible(engine=engine) if engine not in ledger.refuted_by:
                ledger.refuted_by.add(engine)
                if len(ledger.refuted_by) == 1:
                    self._seek_second_opinion()
                self._on_news()
            case GaveUp(engine=engine, reason=reason, hint=hint):
                message = f"{engine} did not run: {reason}."
                ledger.findings.append(Finding.note("engine_skipped", message, hint))
        return isinstance(report, Future)

    def _check(self) -> None:
        for found in self._unchecked.values():
            if found.choice != self._ledger.choice:
                self._ledger.consider(self._ledger.problem.place(found.choice), found.engine)
                self._on_news()
        self._unchecked.clear()

    def _seek_second_opinion(self) -> None:
        left = self._search.deadline - time.monotonic()
        seconds = min(_SECOND_OPINION_SECONDS, left / 2, self._budget.seconds_once_refuted)
        with suppress(OutOfTime):
            placements = find_feasible(self._ledger.problem, time.monotonic() + seconds)
            if placements is None:
                self._ledger.refuted_by.add("exhaustive search")
            else:
                self._ledger.consider(placements, "exhaustive search")


def _without_order(ledger: Ledger, base: int) -> Callable[[], list[int]]:
    return lambda: [code % base for code in ledger.choice]
