"""How long a kernel runs at a time, and how often a search over lists reports."""

import math
import time
from collections.abc import Callable

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.model.order import as_choice, as_lists
from solver_mcp.model.structures import NEVER, Lists

_SLICE_SECONDS = 0.015
_SECONDS_BETWEEN_REPORTS = 0.25
_SHARE_FOR_REPORTS = 0.03


class Slices:
    """Calls a kernel for as many rounds as let it return in a moment."""

    def __init__(self) -> None:
        self._rounds = 1

    def run(self, kernel: Callable[[int], int]) -> int:
        """The kernel takes the most rounds it may do, and returns how many it did."""
        began = time.thread_time()
        done = kernel(self._rounds)
        spent = max(time.thread_time() - began, 1e-6)
        if done == self._rounds or spent > _SLICE_SECONDS:
            self._rounds = max(1, int(done * min(2, _SLICE_SECONDS / spent)))
        return done


class BestLists:
    """Keeps a search's best lists, and reports them now and then, and on leaving `with`."""

    def __init__(self, engine: str, search: SearchContext, entities: int, values: int) -> None:
        self._engine, self._search = engine, search
        self._entities, self._values = entities, values
        self.cost = NEVER
        self.lists: Lists | None = None
        self._reported = NEVER
        self._quiet_until = -math.inf

    def incumbent(self) -> Lists | None:
        """The best feasible lists of any search, or the caller's own."""
        search = self._search
        is_worthy = search.is_feasible() and not search.is_fallback()
        return as_lists(search.incumbent(), self._values) if is_worthy else None

    def offer(self, cost: int, lists: Callable[[], Lists]) -> None:
        """A cost of NEVER or more stands for lists that are not feasible."""
        if cost < self.cost:
            self.cost, self.lists = int(cost), lists()
        if time.monotonic() >= self._quiet_until:
            self._report()

    def _report(self) -> None:
        if self.lists is not None and self.cost < self._reported:
            began, self._reported = time.thread_time(), self.cost
            choice = as_choice(self.lists, self._entities)
            self._search.report(Found(self._engine, choice, (self.cost,)))
            pause = (time.thread_time() - began) / _SHARE_FOR_REPORTS
            self._quiet_until = time.monotonic() + max(_SECONDS_BETWEEN_REPORTS, pause)

    def __enter__(self) -> "BestLists":
        return self

    def __exit__(self, *_: object) -> None:
        self._report()
