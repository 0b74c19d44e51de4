"""The engines search in threads; this one checks what they report, and doubts what they prove."""

import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from typing import assert_never

from solver_mcp.engines import greedy, shortages
from solver_mcp.engines.context import (
    Bound,
    Enumerated,
    Found,
    GaveUp,
    Infeasible,
    Report,
    SearchContext,
    Started,
)
from solver_mcp.engines.engine import Engine, Role
from solver_mcp.engines.kernel_cache import is_compiled
from solver_mcp.engines.lower_bounds import lower_bound
from solver_mcp.engines.table import ENGINES
from solver_mcp.grounding import Grounding
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.merging import merged
from solver_mcp.score import OutOfTime, find_feasible, score
from solver_mcp.search.engine_notes import engine_notes
from solver_mcp.search.enumeration import EXHAUSTIVE, Enumeration
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.scheduler import Scheduler

_CHALLENGE_SECONDS = 0.02
_WIND_DOWN_SECONDS = 0.1
_SECOND_OPINION_SECONDS = 2.0
_REST_PER_CHECK = 8
"""Re-scoring takes at most one part in this many of one core."""
_LEAST_REST_SECONDS = 0.02
_ENGINE_MATTERS = 50
"""With fewer entities, a slower engine seldom gives a worse answer."""
_GREEDY_IS_SLOW = 1000
"""From this many entities on, an engine that needs no start has an answer sooner."""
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
    def __init__(self, incumbent: Incumbent, budget: Budget, on_news: Callable[[], None]) -> None:
        self._incumbent, self._budget, self._on_news = incumbent, budget, on_news
        self._inbox: SimpleQueue[Report | Future[None]] = SimpleQueue()
        self._unchecked: dict[str, Found] = {}
        self._ranks: dict[str, tuple[float, ...]] = {}
        problem = incumbent.problem
        self._enumeration = Enumeration(problem)
        self._search = SearchContext(
            budget.deadline - _WIND_DOWN_SECONDS,
            budget.cores,
            budget.memory_bytes,
            budget.seed,
            self._inbox.put,
            incumbent=lambda: incumbent.choice,
            is_feasible=lambda: incumbent.is_feasible,
            is_proved=incumbent.is_proved,
            is_refuted=lambda: bool(incumbent.refuted_by),
            penalties_of=lambda choice: score(problem, problem.place(choice)).penalties,
        )

    def run(self, grounding: Grounding, start: Mapping[int, int]) -> None:
        incumbent, model = self._incumbent, self._begin(grounding, start)
        if needs_engines := not incumbent.is_settled:
            self._run_engines(model, (*ENGINES, self._enumeration))
        if self._is_open_to_doubt() and self._enumeration.is_small:
            self._enumeration.run(model, self._search)
            self._take_all()
        if self._is_open_to_doubt() and needs_engines:
            Scheduler(model, self._search, ENGINES).challenge(_CHALLENGE_SECONDS)
            self._take_all()
        if incumbent.is_contradicted:
            incumbent.withdraw_proofs()
            heuristics = [x for x in ENGINES if x.role in (Role.SPECIALISED, Role.GENERAL)]
            self._run_engines(model, (*heuristics, self._enumeration))
        if not incumbent.is_feasible and incumbent.problem.data.allow_unassigned:
            incumbent.unassign_offenders(self._budget.deadline)

    def _begin(self, grounding: Grounding, start: Mapping[int, int]) -> Model:
        """Takes the bounds and the first answer that need no search. Returns what to search."""
        incumbent, model, search = self._incumbent, grounding.model, self._search
        incumbent.enter_grounding(grounding)
        for level in (Level.MEDIUM, Level.SOFT):
            if (bound := lower_bound(model, level)) is not None:
                incumbent.raise_bound(level, bound, if_feasible=True)
        if model.order and not model.order.penalties:
            base, model = model.order.values + 1, replace(model, order=None)
            start = {x: code % base for x, code in start.items() if x < model.entities}
            search = replace(
                search, incumbent=lambda: [x % base for x in incumbent.choice[: model.entities]]
            )
        model = model if model.order or model.project else merged(model)
        is_needed = not incumbent.is_settled and not (model.order or model.project)
        if (
            is_needed
            and model.entities >= _GREEDY_IS_SLOW
            and len(start) == len(incumbent.problem.data.pins)
        ):
            is_needed = not _starts_itself(model)
        if is_needed and (first := greedy.construct(model, search, start)):
            incumbent.consider(incumbent.problem.place(first.choice), first.engine)
            self._on_news()
        is_in_doubt = model.entities >= _ENGINE_MATTERS and not incumbent.is_feasible
        if is_in_doubt and not incumbent.refuted_by and shortages.find_shortage(model):
            incumbent.refuted_by.add(shortages.NAME)
        if model.entities >= _ENGINE_MATTERS and not incumbent.is_settled:
            incumbent.findings += engine_notes(incumbent.problem, model)
        pins, fallback = len(incumbent.problem.data.pins), incumbent.choice
        is_warm = 2 * (sum(x < model.entities for x in start) - pins) > model.entities - pins
        last_checks = min(2 * incumbent.scoring_seconds, search.seconds_left() / 2)
        self._search = replace(
            search,
            deadline=search.deadline - last_checks,
            start=search.incumbent() if is_warm else None,
            is_fallback=lambda: not is_warm and incumbent.choice is fallback,
        )
        return model

    def _is_open_to_doubt(self) -> bool:
        """Whether the search has ended early on a claim that only one method has made."""
        incumbent = self._incumbent
        if incumbent.is_enumerated or not self._search.seconds_left():
            return False
        if incumbent.is_feasible:
            return any(rule.level is not Level.HARD for rule in incumbent.problem.rules)
        return len(incumbent.refuted_by) == 1 and self._budget.seconds_once_refuted > 0

    def _run_engines(self, model: Model, engines: Sequence[Engine]) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        search = replace(self._search, stop=threading.Event())
        threads = Scheduler(model, search, engines).threads()
        pool = ThreadPoolExecutor(len(threads), "engine")
        running = [pool.submit(thread) for thread in threads]
        for each in running:
            each.add_done_callback(self._inbox.put)
        pool.shutdown(wait=False)  # an engine that overruns ends with the job's process
        try:
            self._follow(search, running)
        finally:
            search.stop.set()

    def _follow(self, search: SearchContext, running: Sequence[Future[None]]) -> None:
        incumbent = self._incumbent
        end, next_check = search.deadline + _WIND_DOWN_SECONDS / 2, 0.0
        while not incumbent.is_settled and (now := time.monotonic()) < end:
            if incumbent.refuted_by and not incumbent.is_feasible:
                end = min(end, now + self._budget.seconds_once_refuted)
            if self._unchecked and now >= next_check:
                self._check()
                rest = max(_LEAST_REST_SECONDS, _REST_PER_CHECK * incumbent.scoring_seconds)
                next_check = time.monotonic() + rest
                continue
            with suppress(Empty):
                wake = min(end, next_check) if self._unchecked else end
                self._take(self._inbox.get(timeout=wake - now))
                if search.stop.is_set() or all(each.done() for each in running):
                    break
        self._take_all()
        for each in filter(Future.done, running):
            each.result()

    def _take_all(self) -> None:
        while not self._inbox.empty():
            self._take(self._inbox.get())
        self._check()

    def _take(self, report: Report | Future[None]) -> None:
        incumbent = self._incumbent
        match report:
            case Future():
                pass  # a thread's end only wakes this one
            case Started(engine):
                incumbent.searched_by.add(engine)
            case Found(engine, _, rank):
                incumbent.searched_by.add(engine)
                if rank <= self._ranks.get(engine, rank):
                    self._unchecked[engine], self._ranks[engine] = report, rank
            case Bound(level, penalty, if_feasible):
                incumbent.raise_bound(level, penalty, if_feasible=if_feasible)
            case Enumerated(penalties):
                incumbent.enter_enumeration(penalties, EXHAUSTIVE)
            case Infeasible(engine):
                self._take_refutation(engine)
            case GaveUp(engine):
                incumbent.skipped[engine] = report
            case _:
                assert_never(report)

    def _check(self) -> None:
        for found in self._unchecked.values():
            if found.choice != self._incumbent.choice:
                placements = self._incumbent.problem.place(found.choice)
                scoring = self._incumbent.consider(placements, found.engine)
                self._incumbent.salvage(scoring, self._search.deadline)
                self._on_news()
        self._unchecked.clear()

    def _take_refutation(self, engine: str) -> None:
        incumbent, is_first = self._incumbent, not self._incumbent.refuted_by
        if incumbent.is_enumerated or engine in incumbent.refuted_by:
            return
        incumbent.refuted_by.add(engine)
        left = self._search.deadline - time.monotonic()
        seconds = min(_SECOND_OPINION_SECONDS, left / 2, self._budget.seconds_once_refuted)
        with suppress(OutOfTime):
            if is_first:
                if (found := find_feasible(incumbent.problem, time.monotonic() + seconds)) is None:
                    incumbent.refuted_by.add(EXHAUSTIVE)
                else:
                    incumbent.consider(found, EXHAUSTIVE)
        self._on_news()


def _starts_itself(model: Model) -> bool:
    ready = (
        x for x in ENGINES if x.role is Role.SPECIALISED and x.kernel and is_compiled(x.kernel)
    )
    return any(not x.chooses_starts and not x.objections(model) for x in ready)
