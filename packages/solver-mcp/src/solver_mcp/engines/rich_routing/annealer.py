"""The fleet's ruin and recreate, with the other rules priced."""

import time
from functools import partial

import numpy as np

from solver_mcp.engines.pacing import Slices
from solver_mcp.engines.rich_routing.layout import Arrays
from solver_mcp.engines.routing.annealer import Annealer
from solver_mcp.engines.routing.layout import layout_of
from solver_mcp.engines.routing.records import Layout
from solver_mcp.model import Model
from solver_mcp.model.formulas import ZERO
from solver_mcp.model.order import Gap, Order, Timing, as_pauses
from solver_mcp.model.recognition.fleets import RichFleet, fleet_of
from solver_mcp.model.structures import NEVER, Lists

_FIRST_WEIGHT, _LEAST_WEIGHT, _MOST_WEIGHT = 10, 3, 1e6
"""Of a fault, in usual legs."""
_LEAST_SHARE, _SMOOTHING = 0.1, 0.2
"""Screened rounds and the others share the time by how often each has lately gained."""
_GOAL = 0.96
"""Of the latest end so far: routes that end after this are to be shortened."""


class RichAnnealer(Annealer):
    def __init__(self, arrays: Arrays, layout: Layout, seed: int) -> None:
        from solver_mcp.engines.rich_routing.kernel import advance

        super().__init__(arrays.rich.fleet, layout, seed)
        self._rich, self._rules = arrays.rich, arrays.new_rules(self._numbers)
        self._own = self._rules.control[0]
        parts = arrays.new_machine(), self._rules, arrays.counts.layout, arrays.counts.new_state(0)
        self._slices_by_way, self._rates, self._owed = (Slices(), Slices()), np.ones(2), 0.0
        self._kernel = partial(advance, layout, self._state, *parts)

    @property
    def cost(self) -> int:
        return NEVER if self.harm else round(self._own["best_cost"])

    @property
    def harm(self) -> float:
        """Of the best routes so far."""
        return float(self._own["best_harm"])

    @property
    def is_feasible(self) -> bool:
        return super().is_feasible and self._own["fault"] + self._own["counted_fault"] < 1e-5

    def breaks(self) -> list[int]:
        places = self._rules.breaks["best_place"][np.argsort(self._numbers)].T.tolist()
        return as_pauses(self._rich.timing, 0, (), places)

    def load(self, lists: Lists, most_routes: int | None = None) -> None:
        own, prizes = self._own, self._rich.fleet.prizes
        dearest = self.leg + max(
            self._rich.units[0], prizes.max(initial=0, where=prizes < NEVER) / _FIRST_WEIGHT
        )
        own["leg"], own["least_weight"] = self.leg, _LEAST_WEIGHT * self.leg
        own["weight"] = own["most_weight"] = min(NEVER / 100, _MOST_WEIGHT * dearest)
        super().load(lists, most_routes)
        own["weight"] = _FIRST_WEIGHT * dearest

    def anneal(self, temperature: float) -> int:
        rules, dawn = self._rules, self._rules.owners["start"].min()
        rules.terms["goal"] = dawn + _GOAL * (rules.ends.max(axis=0) - dawn)
        own, rates = self._own, self._rates
        self._owed += np.clip(rates[1] ** 2 / (rates @ rates), _LEAST_SHARE, 1 - _LEAST_SHARE)
        screens, began = int(self._owed >= 1), time.thread_time()
        self._owed -= screens
        own["screens"], own["gains"], self._slices = screens, 0, self._slices_by_way[screens]
        rounds = super().anneal(temperature)
        rate = (own["gains"] + 1) / max(time.thread_time() - began, 1e-3)
        rates[screens] += _SMOOTHING * (rate - rates[screens])
        return rounds

    def _advance(self, rounds: int) -> int:
        return self._kernel(rounds)


def load_kernel() -> None:
    """Every model has the same types, so the smallest will do."""
    timing = Timing(ZERO, ZERO, ZERO, ZERO, closed=False, gaps=(Gap(ZERO, ZERO),))
    rich, _ = fleet_of(
        Model(np.ones((1, 1), bool), [], order := Order(1, 1, timing, [])), order, timing
    )
    assert isinstance(rich, RichFleet)
    RichAnnealer(Arrays(rich), layout_of(rich.fleet), 0).load([[]])
