"""How a search on an errand divides its time, and how often it reports."""

import math
import time
from collections.abc import Callable

from solver_mcp.engines.errand import Errand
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


class Stage:
    """A share of the time that an errand has left."""

    def __init__(self, errand: Errand, share: float = 1) -> None:
        self._seconds_left = errand.seconds_left
        self._at_first = errand.seconds_left()
        self.seconds = share * self._at_first

    def progress(self) -> float:
        """From 0 to 1."""
        spent = self._at_first - self._seconds_left()
        return spent / self.seconds if spent < self.seconds else 1.0

    def is_open(self) -> bool:
        return self.progress() < 1


class Herald:
    """Keeps a search's best lists, and reports them now and then, and on leaving `with`."""

    def __init__(self, errand: Errand) -> None:
        self._errand = errand
        self.cost = NEVER
        self.lists: Lists | None = None
        self._reported = NEVER
        self._quiet_until = -math.inf

    def offer(self, cost: int, lists: Callable[[], Lists]) -> None:
        """A cost of NEVER or more stands for lists that are not feasible."""
        if cost < self.cost:
            self.cost, self.lists = int(cost), lists()
        if time.monotonic() >= self._quiet_until:
            self._report()

    def _report(self) -> None:
        if self.lists is not None and self.cost < self._reported:
            began, self._reported = time.thread_time(), self.cost
            self._errand.report(self.lists, self.cost)
            pause = (time.thread_time() - began) / _SHARE_FOR_REPORTS
            self._quiet_until = time.monotonic() + max(_SECONDS_BETWEEN_REPORTS, pause)

    def __enter__(self) -> "Herald":
        return self

    def __exit__(self, *_: object) -> None:
        self._report()
