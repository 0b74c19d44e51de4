"""Which engine runs on which core, where order matters."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Protocol

import numpy as np

from solver_mcp.engines import cpsat, lists, routing, shops, tours
from solver_mcp.engines.errand import Errand
from solver_mcp.engines.interface import Bound, Found, Search
from solver_mcp.engines.kernel_cache import ask_for, is_compiled, wait_for
from solver_mcp.model import Model
from solver_mcp.model.order import Order, as_choice, as_lists
from solver_mcp.model.recognition import RecognisedShop, Recognition
from solver_mcp.model.structures import Lists, Tour

_SHARE_BEFORE_DOUBT = 0.3
_SHARES_FOR_A_START = 0.15, 0.6
_LARGE = 1000
"""The general search is weak here, so the start gets the greater share."""
_WORTH_A_START = 30, 200
"""From this many entities on, one general search starts from a classic engine's lists; then all."""


class Interpreter(Protocol):
    """Searches that use the direct evaluator, and so take any spec."""

    def exhaust(self, search: Search) -> bool:
        """Whether there were few enough orders to score them all."""

    def penalties_of(self, choice: Sequence[int]) -> Sequence[Fraction | int]: ...

    def improve(self, search: Search, start: Sequence[int], until: Callable[[], bool]) -> None: ...


class OrderLineup:
    def __init__(
        self,
        model: Model,
        order: Order,
        recognition: Recognition,
        search: Search,
        interpreter: Interpreter,
    ) -> None:
        self._model, self._order, self._search = model, order, search
        self._classic, self._is_classic = recognition.classic, not recognition.unfit
        self._interpreter = interpreter
        self._first = search.incumbent()
        self._proof_over = threading.Event()
        self._preparing = threading.Lock()
        self._arrays: lists.Arrays | None = None

    def lanes(self) -> list[Callable[[], None]]:
        walkers = range(max(1, self._search.cores))
        return [self._prove, *(partial(self._walk, number) for number in walkers)]

    def _prove(self) -> None:
        search, interpreter = self._search, self._interpreter
        try:
            if isinstance(shop := self._classic, RecognisedShop) and shop.unit:
                search.report(Bound(shop.level, shops.lower_bound(shop.shop) * shop.unit, True))
            share = replace(search, cores=max(1, (search.cores + 1) // 2))
            is_small = cpsat.is_promising(self._model, search)
            best = is_small and cpsat.run_in_order(self._model, share, interpreter.penalties_of)
            if interpreter.exhaust(search) or best:
                search.stop.set()
        finally:
            self._proof_over.set()
        if not is_small:
            search.stop.wait(_SHARE_BEFORE_DOUBT * search.seconds_left())
            if not search.is_refuted():
                cpsat.run_if_in_doubt(self._model, share)

    def _walk(self, number: int) -> None:
        search = replace(self._search, seed=self._search.seed * self._search.cores + number)
        if number and 2 * number >= search.cores:
            self._proof_over.wait()
        start = None
        if self._classic and self._is_classic:
            # The classic engines report feasible lists only, and there may be none.
            doubt = (1 - _SHARE_BEFORE_DOUBT * (1 + bool(number))) * search.seconds_left()
            self._run_classic(search, 1, lambda: self._is_in_doubt(doubt))
            self._run_general(search, number, None, until=search.is_feasible)
            self._run_classic(search, 1, lambda: False)
        elif self._classic and not search.is_warm and self._wants_a_start(number):
            size = _LARGE if self._order.opaque else self._order.entities
            share = float(np.interp(size, (0, _LARGE), _SHARES_FOR_A_START))
            start = self._run_classic(search, share, search.is_refuted)
        self._run_general(search, number, start, until=lambda: False)

    def _wants_a_start(self, number: int) -> bool:
        return self._order.entities >= _WORTH_A_START[number % 2]

    def _is_in_doubt(self, seconds: float) -> bool:
        search = self._search
        return search.is_refuted() or (search.seconds_left() < seconds and not search.is_feasible())

    def _run_classic(
        self, search: Search, share: float, gives_way: Callable[[], bool]
    ) -> Sequence[int] | None:
        """Its last answer."""
        reserve = (1 - share) * search.seconds_left()
        found: list[int] = []

        def seconds_left() -> float:
            return 0 if gives_way() else max(0, search.seconds_left() - reserve)

        def report(engine: str, stops: Lists, cost: int) -> None:
            found[:] = as_choice(stops, self._order.entities)
            search.report(Found(engine, list(found), (cost,)))

        def errand(engine: str) -> Errand:
            return Errand(search.seed, seconds_left, partial(report, engine), self._best_lists)

        if not seconds_left() or not self._classic:
            return None
        if isinstance(self._classic, RecognisedShop):
            shops.run(self._classic.shop, errand(shops.NAME))
        elif isinstance(self._classic, Tour):
            tours.run(self._classic, errand(tours.NAME))
        else:
            routing.run(self._classic, errand(routing.NAME))
        return found or None

    def _best_lists(self) -> Lists | None:
        search, best = self._search, self._search.incumbent()
        is_worthy = search.is_feasible() and (search.is_warm or best is not self._first)
        return as_lists(best, self._order.values) if is_worthy else None

    def _run_general(
        self, search: Search, number: int, start: Sequence[int] | None, until: Callable[[], bool]
    ) -> None:
        def seconds_left() -> float:
            return 0 if until() else search.seconds_left()

        def is_ready() -> bool:
            return not self._order.opaque and is_compiled("lists")

        if not is_ready() and not number and seconds_left():
            if not self._order.opaque:
                ask_for("lists")
            self._interpreter.improve(
                search, start or search.incumbent(), lambda: until() or is_ready()
            )
            start = None
        if not self._order.opaque and wait_for("lists", seconds_left) and seconds_left():
            with self._preparing:
                self._arrays = self._arrays or lists.Arrays(self._model, self._order)
                lists.load_kernel()
            lists.run(
                self._arrays,
                search,
                start or (search.is_warm and search.incumbent()) or None,
                until,
            )
