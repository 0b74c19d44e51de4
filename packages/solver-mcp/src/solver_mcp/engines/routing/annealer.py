"""Ruin and recreate: one search state, and the controls of the compiled loop that moves it."""

import numpy as np

from solver_mcp.engines.pacing import Slices
from solver_mcp.engines.routing.layout import alike_together, is_timed, lay_out, new_state
from solver_mcp.engines.routing.records import ABSENT, NOW
from solver_mcp.engines.routing.savings import join_by_savings
from solver_mcp.model.structures import NEVER, Fleet, Lists, Profile, Vehicle

_REMOVALS = 10
_LONGEST_STRING = 10
_KEEP_MORE = 0.9
_NEARBY = 20
_EXCHANGES = 0.1
_RISE = 1.001
_FEASIBLE = 0.85
"""The penalty for overloads rises and falls so that the routes have none this share of the time."""
_FIRST_PENALTY, _LEAST_PENALTY = 10, 0.1
"""In usual legs, for one usual load too many."""
_DEAR = 10
"""A fixed cost of so many usual legs makes a vehicle worth an effort to save."""


class Annealer:
    def __init__(self, fleet: Fleet, seed: int) -> None:
        self._numbers = alike_together(fleet)
        self._vehicles = [fleet.vehicles[number] for number in self._numbers]
        self._layout = lay_out(fleet)
        self._state = new_state(fleet, self._vehicles, self._layout, np.random.default_rng(seed))
        self._slices = Slices()
        needed = fleet.deliveries[fleet.prizes >= NEVER].sum(axis=0)
        self.fewest_routes = np.ceil(needed / self._state.capacities.max(axis=0).clip(1)).max(
            initial=1
        )
        control = self._control = self._state.control[0]
        control["timed"], control["best"] = is_timed(fleet), NEVER
        control["removals"], control["keep_more"] = _REMOVALS, _KEEP_MORE
        control["rise"], control["fall"] = _RISE, _RISE ** (1 - 1 / _FEASIBLE)
        control["most_penalty"], control["exchanges"] = NEVER, _EXCHANGES
        control["collects"] = fleet.pickups.any()
        lists: Lists = [[] for _ in fleet.vehicles]
        is_plain = not (control["timed"] or control["collects"] or len(fleet.shipments))
        self.has_outline = is_plain and len(set(fleet.vehicles)) == 1
        if self.has_outline:
            lists = (join_by_savings(self._layout, fleet.vehicles[0]) + lists)[: len(lists)]
        self.load(lists)

    @property
    def cost(self) -> int:
        """Of the best feasible routes so far, or NEVER."""
        return int(self._control["best"])

    @property
    def is_feasible(self) -> bool:
        """Of the current routes."""
        return not self._control["missing"] and not self._control["overloaded"]

    def lists(self) -> Lists:
        routes, places = self._state.best
        lists: Lists = [[] for _ in self._numbers]
        order = np.argsort(places)
        for stop, route in zip(order.tolist(), routes[order].tolist(), strict=True):
            if route != ABSENT:
                lists[self._numbers[route]].append(stop)
        return lists

    def load(self, lists: Lists, most_routes: int | None = None) -> None:
        """Feasible but for stops that they leave out."""
        state = self._state
        for route, number in enumerate(self._numbers):
            stops = lists[number]
            state.visits["node"][NOW, route, 1 : len(stops) + 1] = stops
            state.routes["size"][NOW, route] = len(stops)
        self._control["most_routes"] = most_routes or len(lists)
        state.stops["route"], self._control["fresh"] = ABSENT, 1
        self._control["penalty"] = self._control["most_penalty"]
        self._advance(1)
        self.leg = self._usual_leg()
        self.dear = self._control["dear"] = _DEAR * self.leg
        self._control["penalty"] = _FIRST_PENALTY * self.leg
        self._control["least_penalty"] = _LEAST_PENALTY * self.leg

    def anneal(self, temperature: float) -> int:
        """For a moment, at a temperature that is counted in usual legs. Returns its rounds."""
        control, sizes = self._control, self._state.routes["size"][NOW]
        used = max(1, int(np.count_nonzero(sizes)))
        control["temperature"] = temperature * self.leg
        control["longest"] = min(_LONGEST_STRING, max(1, sizes.sum() / used))
        control["nearby"] = min(_NEARBY, len(self._state.stops)) if used > _NEARBY else 0
        return self._slices.run(self._advance)

    def _advance(self, rounds: int) -> int:
        from solver_mcp.engines.routing.kernel import advance

        return advance(self._layout, self._state, rounds)

    def _usual_leg(self) -> float:
        """From a stop to those near it."""
        near = self._layout.neighbours[:, 1:11]
        legs = self._layout.costs[:, np.arange(len(near))[:, None], near]
        legs = legs[(legs > 0) & (legs < NEVER)]
        return float(legs.mean()) if legs.size else 1.0


def load_kernel() -> None:
    one, legs = np.zeros(1, np.int64), np.zeros((2, 2), np.int64)
    vehicles = (Vehicle(0, 1, 1, 0, NEVER, (0,), 0),)
    Annealer(
        Fleet(
            (Profile(legs, legs),), vehicles, one, one, legs[:1, :1], legs[:1, :1], legs[:0], one
        ),
        0,
    )
