"""Searching for feasibility. A temperature of 1 is one typical broken rule."""

import time
from collections.abc import Callable

from solver_mcp.engines.annealing.trajectory import Trajectory
from solver_mcp.engines.annealing.walker import Weighting

_HOTTEST = 0.6
_FROZEN = 0.12
"""In units of the smallest possible violation."""
_COLDEST = 1e-4
_FIRST_SECONDS = 0.02
_GROWTH = 1.5
_BLAME = 0.005
_WEIGHTING = Weighting(rise=1.02, fall=0.998, drift=0.998, habit=0, urgency=70)


class Repairer:
    """Ever longer coolings, from three temperatures in turn. The last to succeed goes first."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory = trajectory
        self._rung = 0
        groups = trajectory.walker.state.groups
        finest = groups["least_weight"][groups["level"] == 0].min(initial=1)
        self._cold = max(_COLDEST, _FROZEN * float(finest))

    def repair(self, seconds: float, is_needless: Callable[[], bool] = bool) -> bool:
        trajectory, walker, cold = self._trajectory, self._trajectory.walker, self._cold
        end, span = time.monotonic() + seconds, _FIRST_SECONDS
        while not walker.is_feasible and not is_needless() and (left := trajectory.until(end)):
            hot = cold * (_HOTTEST / cold) ** ((1 + self._rung) / 3)
            walker.aim(0, (0, 0, 0), hot, _WEIGHTING)
            walker.blame(0 if self._rung == 2 else _BLAME)
            trajectory.cool(hot, cold, min(left, span))
            self._rung = (self._rung + (not walker.is_feasible)) % 3
            span *= _GROWTH
        return walker.is_feasible
