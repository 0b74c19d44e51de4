"""Using fewer values: close one, mend what that breaks, and again."""

import time

import numpy as np

from solver_mcp.engines.local.climb import LEVELS, Climb
from solver_mcp.engines.local.improving import Improver
from solver_mcp.engines.local.repairing import Repairer
from solver_mcp.engines.local.walker import Temper
from solver_mcp.levels import Level
from solver_mcp.model import Model, Openings

_FIRST_PATIENCE = 0.06
_LEAP_SHARE = 0.12
_ORDERING = (0.5, 0.28)
"""The temperatures between which a hidden order emerges from too few values."""
_UNBIASED = Temper(rise=1, fall=1, drift=1, habit=0, urgency=0, single_moves=True)


def suits(model: Model, rank: int) -> bool:
    """Whether the first level below the hard one only charges for values in use."""
    terms = [penalty.term for penalty in model.on(LEVELS[rank])]
    is_first = LEVELS[rank] is Level.MEDIUM or not model.on(Level.MEDIUM)
    return is_first and all(isinstance(x, Openings) and x.cost.min() >= 0 for x in terms)


class Squeezer:
    def __init__(self, climb: Climb, repairer: Repairer, rank: int) -> None:
        self._climb = climb
        self._repairer = repairer
        self._improver = Improver(climb, rank)
        self._level = LEVELS[rank]
        self._price = np.zeros(climb.model.values)
        for penalty in climb.model.on(self._level):
            if isinstance(term := penalty.term, Openings):
                own = np.zeros_like(self._price)
                own[term.groups.value] = term.cost[term.groups.group]
                self._price += float(penalty.unit) * own

    def squeeze(self, seconds: float) -> None:
        """Where prices differ, plain cooling takes turns with this, to trade values as well."""
        climb, end, failures = self._climb, time.monotonic() + seconds, 0
        uniform = len(np.unique(self._price[self._price > 0])) == 1
        while (left := climb.until(end)) and not climb.search.is_proved(self._level):
            patience = seconds * _FIRST_PATIENCE * (3 ** min(failures, 3) if uniform else 1)
            if self._close(1) and self._repairer.repair(min(left, patience)):
                continue
            failures += 1
            if uniform and failures == 1:
                self._leap(min(climb.until(end), _LEAP_SHARE * seconds))
            else:
                self._improver.improve(min(climb.until(end), seconds * (0.02 if uniform else 0.2)))
            climb.resume()

    def _close(self, count: int) -> list[int]:
        """Bar the values not in use, and `count` more that hold little for their price."""
        climb, price = self._climb, self._price
        held = np.bincount(climb.choice, minlength=len(price))
        allowed = climb.walker.arrays.domains & ((held > 0) | (price == 0))
        closable = np.flatnonzero((held > 0) & (price > 0))
        burden = held[closable] / price[closable] * climb.random.uniform(1, 2, len(closable))
        options = allowed.sum(axis=1)
        closed: list[int] = []
        for value in closable[burden.argsort()].tolist():
            if len(closed) < count and (options[allowed[:, value]] > 1).all():
                options -= allowed[:, value]
                allowed[:, value] = False
                closed.append(value)
        climb.walker.restrict(allowed)
        climb.walker.load(climb.choice)
        climb.note_best()
        return closed

    def _leap(self, seconds: float) -> None:
        """With far too few values, an order may emerge that needs few more to be whole."""
        climb, walker = self._climb, self._climb.walker
        closed = self._close(len(np.unique(climb.choice)) // 4)
        walker.aim(0, (0, 0, 0), _ORDERING[0], _UNBIASED)
        climb.cool(*_ORDERING, 0.7 * seconds)
        for value in closed[:0:-1]:
            if self._repairer.repair(0.3 * seconds / len(closed)):
                return
            walker.state.allowed[:, value] = walker.arrays.domains[:, value]
            walker.restrict(walker.state.allowed)
