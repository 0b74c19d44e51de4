"""Coolings, each from the best lists that any engine has."""

import time
from collections.abc import Sequence
from itertools import chain, cycle

import numpy as np

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.list_annealing.construction import first_choice
from solver_mcp.engines.list_annealing.layout import Arrays
from solver_mcp.engines.list_annealing.walker import Walker

NAME = "list search"

_HEATS, _WARM, _COLD = (0.05, 0.02, 0.15, 0.05, 0.5), 0.005, 0.0003
"""Shares of the uphill moves that are accepted. Only great heat leaves some valleys."""
_MEDIUM_OVER_SOFT = 30
"""A typical change on the medium level weighs this many on the soft one."""
_SHARE_FOR_POLISH = 0.07
_SECONDS_FOR_EACH_ENTITY_PAIR = 1e-3
"""A longer cooling gains less than a second one."""
_SMOOTHING = 0.5
_SECONDS_BETWEEN_REPORTS = 0.1


def run(arrays: Arrays, search: SearchContext) -> None:
    start = search.start
    trajectory = _Trajectory(arrays, search)
    trajectory.begin(start)
    longest = max(0.1, _SECONDS_FOR_EACH_ENTITY_PAIR * arrays.grid.entities**2)
    heats = chain([_WARM] if start else [], cycle(_HEATS))
    while seconds := search.seconds_left():
        seconds /= max(1, seconds // longest)
        trajectory.cool(next(heats), _COLD, seconds * (1 - _SHARE_FOR_POLISH), strictness=1)
        trajectory.cool(_COLD, _COLD / 3, seconds * _SHARE_FOR_POLISH, strictness=100)
        trajectory.walker.load(search.incumbent())


class _Trajectory:
    def __init__(self, arrays: Arrays, search: SearchContext) -> None:
        self._arrays, self._search = arrays, search
        self.walker = Walker(arrays, np.random.default_rng(search.seed))
        self._reported, self._quiet_until = 0, 0.0

    def begin(self, start: Sequence[int] | None) -> None:
        """A moment without uphill moves shows what a move typically changes."""
        walker, levels = self.walker, self.walker.state.levels
        for choice in [start] if start else [first_choice(self._arrays), self._search.incumbent()]:
            walker.load(choice)
        levels["weight"], levels["moved"], levels["moves"] = 1, 0, 0
        walker.control["temperature"], walker.control["typical"] = 1e-9, 1e30
        walker.weigh_faults(1e9)
        levels["moved"] = levels["moves"] = 0
        for _ in range(4):
            walker.walk(acceptance=0)
        _, medium, soft = levels["moved"] / levels["moves"].clip(1)
        walker.control["typical"] = typical = soft or medium or 1
        walker.control["temperature"] = typical / (100 if start else 10)
        self._medium_weight = _MEDIUM_OVER_SOFT * soft / medium if soft and medium else 1

    def cool(self, hot: float, cold: float, seconds: float, strictness: float) -> None:
        """From the best. The stricter, the nearer its energy is to the score itself."""
        walker, began = self.walker, time.monotonic()
        walker.state.levels["weight"][1] = self._medium_weight * strictness
        walker.control["smoothing"] = _SMOOTHING / strictness
        walker.weigh_faults(strictness * walker.control["typical"][0])
        while (
            progress := (time.monotonic() - began) / seconds
        ) < 1 and self._search.seconds_left():
            walker.walk(hot * (cold / hot) ** progress)
            if time.monotonic() >= self._quiet_until:
                self._report()
        self._report()

    def _report(self) -> None:
        walker = self.walker
        if (improvements := walker.control["improvements"][0]) > self._reported:
            self._reported = improvements
            self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            rank = tuple(round(total, 6) for total in walker.best)
            self._search.report(Found(NAME, walker.state.best.tolist(), rank))
