"""Ruin and recreate: one search state, and the controls of the compiled loop that moves it."""

from itertools import dropwhile, pairwise

import numpy as np

from solver_mcp.engines.pacing import Slices
from solver_mcp.engines.routing.layout import is_timed, layout_of, new_state
from solver_mcp.engines.routing.records import ABSENT, NOW, Layout
from solver_mcp.engines.routing.savings import join_by_savings
from solver_mcp.model.structures import NEVER, RELOAD, Fleet, Lists, Profile, Vehicle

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
    """It has no routes until they are loaded."""

    def __init__(self, fleet: Fleet, layout: Layout, seed: int) -> None:
        self._fleet, self._layout = fleet, layout
        self._numbers = sorted(range(len(fleet.vehicles)), key=fleet.vehicles.__getitem__)
        self._state = new_state(fleet, self._numbers, layout, np.random.default_rng(seed))
        self._slices = Slices()
        needed = fleet.deliveries[fleet.prizes >= NEVER].sum(axis=0) * (fleet.releases is None)
        self.fewest_routes = np.ceil(needed / self._state.capacities.max(axis=0).clip(1)).max(
            initial=1
        )
        self.leg = self._usual_leg()
        control = self._control = self._state.control[0]
        control["timed"], control["best"], control["greed"] = is_timed(fleet), NEVER, 1
        control["removals"], control["keep_more"] = _REMOVALS, _KEEP_MORE
        control["rise"], control["fall"] = _RISE, _RISE ** (1 - 1 / _FEASIBLE)
        control["most_penalty"], control["exchanges"] = NEVER, _EXCHANGES
        control["collects"], control["reloads"] = fleet.pickups.any(), fleet.releases is not None
        control["fined"], control["tolled"] = bool(fleet.fines), layout.tolls.any()
        control["mixed"] = _is_mixed(fleet)
        self.dear = control["dear"] = _DEAR * self.leg

    def outline(self) -> Lists | None:
        """First routes, for a fleet that is plain enough."""
        fleet, control = self._fleet, self._control
        knows_more = any(control[x] for x in ("timed", "collects", "reloads", "tolled"))
        if knows_more or len(fleet.shipments) or len(set(fleet.vehicles)) > 1:
            return None
        lists = join_by_savings(self._layout, fleet.vehicles[0]) + [[] for _ in fleet.vehicles]
        return lists[: len(fleet.vehicles)]

    def overrate_prizes(self, greed: float) -> None:
        self._control["greed"] = greed

    @property
    def cost(self) -> int:
        """Of the best feasible routes so far, or NEVER."""
        return int(self._control["best"])

    @property
    def is_feasible(self) -> bool:
        """Of the current routes."""
        return not self._control["missing"] and not self._control["overloaded"]

    def lists(self) -> Lists:
        routes, places, reloads = self._state.best.tolist()
        lists: Lists = [[] for _ in self._numbers]
        for stop in np.argsort(places).tolist():
            if routes[stop] != ABSENT:
                lists[self._numbers[routes[stop]]] += [RELOAD, stop] if reloads[stop] else [stop]
        return lists

    def breaks(self) -> list[int]:
        """As they end a choice."""
        return []

    def load(self, lists: Lists, most_routes: int | None = None) -> None:
        """As far as they are allowed and on time. The other stops are put where they fit."""
        state, frozen = self._state, self._fleet.frozen or [[] for _ in lists]
        is_barred, locked = (
            (self._layout.tolls >= NEVER).T.tolist(),
            set().union(*frozen) - {RELOAD},
        )
        for route, number in enumerate(self._numbers):
            barred = is_barred[self._fleet.vehicles[number].column]
            visits = [RELOAD, *frozen[number]]
            rest = dropwhile(lambda x: x in locked or x == RELOAD, lists[number])
            visits += [x for x in rest if x == RELOAD or not (barred[x] or x in locked)]
            stops = [
                (x, before == RELOAD and self._control["reloads"])
                for before, x in pairwise(visits)
                if x != RELOAD
            ]
            for place, field in enumerate(("node", "reload")):
                state.visits[field][NOW, route, 1 : len(stops) + 1] = [x[place] for x in stops]
            state.routes["size"][NOW, route] = len(stops)
        self._control["most_routes"] = most_routes or len(lists)
        state.stops["route"], self._control["fresh"] = ABSENT, 1
        self._control["penalty"] = self._control["most_penalty"]
        self._advance(1)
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


def _is_mixed(fleet: Fleet) -> bool:
    """Whether the vehicles differ, but in nothing other than size and price."""
    kinds = set(fleet.vehicles)
    days = {(x.start, x.latest_end, x.latest_start, x.longest) for x in kinds}
    sizes = {(x.capacities, x.fixed_cost, x.profile) for x in kinds}
    is_plain = (
        fleet.releases is None
        and not fleet.pickups.any()
        and not (fleet.frozen or (fleet.tolls is not None and fleet.tolls.any()))
    )
    return is_plain and len(days) == 1 and len(sizes) > 1 and _share_a_depot(fleet, kinds)


def _share_a_depot(fleet: Fleet, kinds: set[Vehicle]) -> bool:
    """Judged by the ways out, as vehicles whose legs differ in price have nodes of their own."""
    if not (count := len(fleet.prizes)):
        return True
    ways = np.array([fleet.profiles[x.profile].costs[x.first_node, :count] for x in kinds])
    ways = ways / ways.mean(axis=1, keepdims=True).clip(1e-9)
    times = np.array([fleet.profiles[x.profile].times[x.first_node, :count] for x in kinds])
    return np.allclose(ways, ways[0], atol=0.02) and (times == times[0]).all()


def load_kernel() -> None:
    one, legs = np.zeros(1, np.int64), np.zeros((2, 2), np.int64)
    vehicles, loads = (Vehicle(0, 1, 1, 0, NEVER, (0,), 0),), legs[:1, :1]
    fleet = Fleet((Profile(legs, legs),), vehicles, one, one, loads, loads, legs[:0], one)
    Annealer(fleet, layout_of(fleet), 0).load([[]])
