"""How long a kernel runs at a time, and how often a search over lists reports."""

import math
import time
from collections.abc import Callable
from itertools import pairwise

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.model.order import as_choice, as_lists
from solver_mcp.model.structures import NEVER, RELOAD, Lists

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


def as_routed_choice(lists: Lists, entities: int, *, reloads: bool) -> list[int]:
    """Of lists that may hold RELOAD."""
    if not reloads:
        return as_choice(lists, entities)
    firsts = {stop for stops in lists for before, stop in pairwise(stops) if before == RELOAD}
    choice = as_choice([[x for x in stops if x != RELOAD] for stops in lists], entities)
    return choice + [int(entity in firsts) for entity in range(entities)]


class BestLists:
    """Keeps a search's best lists, and reports them now and then, and on leaving `with`."""

    def __init__(
        self,
        engine: str,
        search: SearchContext,
        entities: int,
        values: int,
        *,
        reloads: bool = False,
    ) -> None:
        self._engine, self._search = engine, search
        self._entities, self._values, self._reloads = entities, values, reloads
        self.cost = NEVER
        self.lists: Lists | None = None
        self._breaks: list[int] = []
        self._reported = NEVER
        self._quiet_until = -math.inf

    def incumbent(self) -> Lists | None:
        """The best feasible lists of any search, or the caller's own."""
        return self.checked() if self._search.is_feasible() else None

    def checked(self) -> Lists | None:
        """The same, or else the least bad."""
        if self._search.is_fallback() or not (choice := self._search.incumbent()):
            return None
        flags = choice[self._entities : 2 * self._entities] if self._reloads else ()
        firsts = {entity for entity, flag in enumerate(flags) if flag}
        lists = as_lists(choice[: self._entities], self._values)
        return [[y for x in stops for y in [RELOAD] * (x in firsts) + [x]] for stops in lists]

    def offer(
        self, cost: int, lists: Callable[[], Lists], breaks: Callable[[], list[int]] = list
    ) -> None:
        """A cost of NEVER or more stands for lists that are not feasible."""
        if cost < self.cost:
            self.cost, self.lists, self._breaks = int(cost), lists(), breaks()
        if time.monotonic() >= self._quiet_until:
            self._report()

    def _report(self) -> None:
        if self.lists is not None and self.cost < self._reported:
            began, self._reported = time.thread_time(), self.cost
            choice = as_routed_choice(self.lists, self._entities, reloads=self._reloads)
            self._search.report(Found(self._engine, choice + self._breaks, (self.cost,)))
            pause = (time.thread_time() - began) / _SHARE_FOR_REPORTS
            self._quiet_until = time.monotonic() + max(_SECONDS_BETWEEN_REPORTS, pause)

    def __enter__(self) -> "BestLists":
        return self

    def __exit__(self, *_: object) -> None:
        self._report()
