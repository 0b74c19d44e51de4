"""Lowering one level's penalty, at temperatures that are measured on the model itself."""

import time
from collections.abc import Callable

import numpy as np

from solver_mcp.engines.annealing import records
from solver_mcp.engines.annealing.trajectory import LEVELS, Trajectory
from solver_mcp.engines.annealing.walker import Weighting
from solver_mcp.levels import Level
from solver_mcp.model import UNBOUNDED, BoundedSums, Costs

_PILOT_SHARE = 0.05
_PILOT_RANGE = 3000
_HOT, _FROZEN = 0.6, 0.04
"""How far the penalty stands above the pilot's lowest, as a share of its range."""
_TALLEST = 3
"""A range of more times the lowest penalty comes of gross costs that no good answer has."""
_COLDEST = 0.08
"""Penalties change by whole units, so nothing goes uphill below this."""
_GENTLE = (0.06, 0.12, 0.2, 0.12)
"""Temperatures, as shares of what one move typically changes."""
_MOST_COOLINGS = 8
_SQUARED_ENTITIES_PER_SECOND = 2000
"""A cooling that is longer than this allows gains less than a second one."""
_WEIGHTING = Weighting(rise=1.02, fall=0.999, drift=1.0005, habit=20, urgency=50)
_WEIGHTING_WITH_FACTORS = Weighting(rise=1.01, fall=0.998, drift=1, habit=0, urgency=10)
_FIRST_SLACK = 0.1
_PRICE_STEP = 0.0006


class Improver:
    def __init__(self, trajectory: Trajectory, rank: int) -> None:
        self._trajectory = trajectory
        self._rank = rank
        self._hot = self._cold = 0.0
        has_factors = len(trajectory.walker.arrays.layout.keeps)
        self._weighting = _WEIGHTING_WITH_FACTORS if has_factors else _WEIGHTING
        self._cool: Callable[[float], None] = self._cool_plainly

    def improve(self, seconds: float) -> None:
        trajectory, end = self._trajectory, time.monotonic() + seconds
        if not self._hot:
            self._calibrate(min(1, _PILOT_SHARE * seconds))
        fitting = seconds * _SQUARED_ENTITIES_PER_SECOND / trajectory.model.entities**2
        for remaining in range(int(np.clip(fitting, 1, _MOST_COOLINGS)), 0, -1):
            if left := trajectory.until(end):
                trajectory.resume()
                self._cool(left / remaining)

    def refine(self, seconds: float) -> None:
        """Mend and improve a good start, too coolly to lose its shape."""
        trajectory, typical = self._trajectory, self._typical_change()
        for share in _GENTLE:
            trajectory.resume()
            trajectory.walker.aim(
                self._rank, (0, *trajectory.best[1:]), share * typical, self._weighting
            )
            trajectory.cool(share * typical, share * typical / 3, seconds / len(_GENTLE))

    def _calibrate(self, seconds: float) -> None:
        """A quick cooling finds the temperatures that matter, and a second the better way."""
        trajectory, walker = self._trajectory, self._trajectory.walker
        trajectory.resume()
        start, top = trajectory.choice, 2 * self._typical_change()
        walker.aim(self._rank, trajectory.best, top, self._weighting)
        totals = walker.state.levels["total"]
        steps = trajectory.cooling(top, max(_COLDEST, top / _PILOT_RANGE), seconds)
        trace = [(temperature, totals[self._rank]) for temperature, _ in steps] or [(top, 0)]
        lowest, highest = min(x for _, x in trace), max(x for _, x in trace)

        def coldest_above(excess: float) -> float:
            return min(t for t, total in trace if total - lowest >= excess)

        height, frozen = highest - lowest, _FROZEN * (highest - lowest)
        size = max(lowest, trajectory.model.entities / 4)
        if height > _TALLEST * size and lowest >= 0:
            height, frozen = _TALLEST * size, _FROZEN / 2 * size
        self._hot = coldest_above(_HOT * height) if height else top
        self._cold = max(_COLDEST, min(coldest_above(frozen) / 2, self._hot / 5))
        self._hot = max(self._hot, 5 * self._cold)
        if self._has_priced_capacity() and self._is_linear():
            self._cool = self._cool_with_prices
        elif self._has_priced_capacity():
            plain = walker.best
            walker.load(start)
            self._cool_with_prices(1.5 * seconds)
            if walker.best < plain:
                self._cool = self._cool_with_prices

    def _cool_plainly(self, seconds: float) -> None:
        self._trajectory.walker.aim(self._rank, self._trajectory.best, self._hot, self._weighting)
        self._trajectory.cool(self._hot, self._cold, seconds)

    def _cool_with_prices(self, seconds: float) -> None:
        """Capacities start as prices, which leave entities free to move, and harden into limits.

        A group's weight settles where it is over its limit half of the time. While `rebate` is
        near 1, room left unused earns nearly that weight, so the limit is a shallow well.
        """
        trajectory, walker = self._trajectory, self._trajectory.walker
        cold = self._cold / 8

        def pricing(step: float, fall: float, rebate: float) -> Weighting:
            return Weighting(1 + step, 1 - fall * step, 1 - fall * step, 60, 0, rebate)

        walker.aim(self._rank, trajectory.best, self._hot, pricing(0.01, 1, 1 - _FIRST_SLACK))
        trajectory.cool(self._hot, 2 * cold, 0.15 * seconds)
        step = _PRICE_STEP * max(1, (2 / max(seconds, 0.01)) ** 0.5)
        for _, done in trajectory.cooling(2 * cold, cold, 0.77 * seconds):
            walker.set_weighting(pricing(step, 0.05**done, 1 - _FIRST_SLACK ** (1 - done)))
        walker.set_weighting(Weighting(rise=1.005, fall=0.9999, drift=1, habit=60, urgency=30))
        for _, done in trajectory.cooling(
            cold, cold, 0.08 * seconds
        ):  # ever firmer, to end feasible
            rise = 0.005 * 60**done
            walker.set_weighting(
                Weighting(1 + rise, 0.9999, 1 + rise / 10 * done, habit=40, urgency=50)
            )

    def _has_priced_capacity(self) -> bool:
        hard = [penalty.term for penalty in self._trajectory.model.on(Level.HARD)]
        own = [penalty.term for penalty in self._trajectory.model.on(LEVELS[self._rank])]
        limited = any(isinstance(x, BoundedSums) and (x.high < UNBOUNDED).any() for x in hard)
        return limited and any(isinstance(term, Costs) for term in own)

    def _is_linear(self) -> bool:
        """Whether prices alone describe the problem's linear relaxation."""
        penalties = [
            x for level in LEVELS[: self._rank + 1] for x in self._trajectory.model.on(level)
        ]
        return all(
            isinstance(x.term, Costs) or (isinstance(x.term, BoundedSums) and x.level is Level.HARD)
            for x in penalties
        )

    def _typical_change(self) -> float:
        """The mean size of what moving one entity does to the level."""
        state, members = (
            self._trajectory.walker.state,
            self._trajectory.walker.arrays.layout.members,
        )
        costs = self._trajectory.walker.costs(self._rank)
        changes = abs(costs - costs[np.arange(len(costs)), state.value][:, None])[state.allowed]
        members = members[:: 1 + len(members) // 10_000]
        groups, sizes = state.groups[members["group"]], abs(members["amount"])
        sizes = np.where(groups["kind"] >= records.RUNS, 1, sizes)
        sizes = np.where(groups["kind"] == records.SQUARED, 4 * sizes**2, sizes)
        sizes = np.where(groups["kind"] == records.OPENING, abs(groups["low"]) / 4, sizes)
        sizes = (sizes * groups["unit"])[groups["level"] == self._rank]
        return max(1.0, sum(float(x[x > 0].mean()) for x in (changes, sizes) if x.any()))
