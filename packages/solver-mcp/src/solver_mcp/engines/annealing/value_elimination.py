"""Using fewer values: close one, mend what that breaks, and again."""

import time

import numpy as np

from solver_mcp.engines.annealing.improving import Improver
from solver_mcp.engines.annealing.repairing import Repairer
from solver_mcp.engines.annealing.trajectory import LEVELS, Trajectory
from solver_mcp.engines.annealing.walker import Weighting
from solver_mcp.levels import Level
from solver_mcp.model import Model, Openings

_FIRST_PATIENCE = 0.06
_LEAP_SHARE = 0.12
_ORDERING = (0.5, 0.28)
"""The temperatures between which a hidden order emerges from too few values."""
_UNBIASED = Weighting(rise=1, fall=1, drift=1, habit=0, urgency=0, single_moves=True)


def suits(model: Model, rank: int) -> bool:
    """Whether the first level below the hard one only charges for values in use."""
    terms = [penalty.term for penalty in model.on(LEVELS[rank])]
    is_first = LEVELS[rank] is Level.MEDIUM or not model.on(Level.MEDIUM)
    return is_first and all(isinstance(x, Openings) and x.cost.min() >= 0 for x in terms)


class ValueEliminator:
    def __init__(self, trajectory: Trajectory, repairer: Repairer, rank: int) -> None:
        self._trajectory = trajectory
        self._repairer = repairer
        self._improver = Improver(trajectory, rank)
        self._level = LEVELS[rank]
        self._price = np.zeros(trajectory.model.values)
        for penalty in trajectory.model.on(self._level):
            if isinstance(term := penalty.term, Openings):
                own = np.zeros_like(self._price)
                own[term.groups.value] = term.cost[term.groups.group]
                self._price += float(penalty.unit) * own

    def eliminate(self, seconds: float) -> None:
        """Where prices differ, plain cooling takes turns with this, to trade values as well."""
        trajectory, end, failures = self._trajectory, time.monotonic() + seconds, 0
        uniform = len(np.unique(self._price[self._price > 0])) == 1
        while (left := trajectory.until(end)) and not trajectory.search.is_proved(self._level):
            patience = seconds * _FIRST_PATIENCE * (3 ** min(failures, 3) if uniform else 1)
            if self._close(1) and self._repairer.repair(min(left, patience)):
                continue
            failures += 1
            if uniform and failures == 1:
                self._leap(min(trajectory.until(end), _LEAP_SHARE * seconds))
            else:
                self._improver.improve(
                    min(trajectory.until(end), seconds * (0.02 if uniform else 0.2))
                )
            trajectory.resume()

    def _close(self, count: int) -> list[int]:
        """Bar the values not in use, and `count` more that hold little for their price."""
        trajectory, price = self._trajectory, self._price
        held = np.bincount(trajectory.choice, minlength=len(price))
        allowed = trajectory.walker.arrays.domains & ((held > 0) | (price == 0))
        closable = np.flatnonzero((held > 0) & (price > 0))
        burden = held[closable] / price[closable] * trajectory.random.uniform(1, 2, len(closable))
        options = allowed.sum(axis=1)
        closed: list[int] = []
        for value in closable[burden.argsort()].tolist():
            if len(closed) < count and (options[allowed[:, value]] > 1).all():
                options -= allowed[:, value]
                allowed[:, value] = False
                closed.append(value)
        trajectory.walker.restrict(allowed)
        trajectory.walker.load(trajectory.choice)
        trajectory.note_best()
        return closed

    def _leap(self, seconds: float) -> None:
        """With far too few values, an order may emerge that needs few more to be whole."""
        trajectory, walker = self._trajectory, self._trajectory.walker
        closed = self._close(len(np.unique(trajectory.choice)) // 4)
        walker.aim(0, (0, 0, 0), _ORDERING[0], _UNBIASED)
        trajectory.cool(*_ORDERING, 0.7 * seconds)
        for value in closed[:0:-1]:
            if self._repairer.repair(0.3 * seconds / len(closed)):
                return
            walker.state.allowed[:, value] = walker.arrays.domains[:, value]
            walker.restrict(walker.state.allowed)
