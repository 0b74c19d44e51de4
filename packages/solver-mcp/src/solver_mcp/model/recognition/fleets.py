"""A model as a fleet, or as a single tour."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.formulas import ZERO, Floats, Lookup
from solver_mcp.model.order import Order, Timing
from solver_mcp.model.recognition.demands import Demands, Prices
from solver_mcp.model.recognition.fit import Misfit, Unfit, at_least, at_most, nearest, scale_for
from solver_mcp.model.structures import NEVER, Fleet, Profile, Tour, Vehicle
from solver_mcp.model.terms import Integers, Model

_MAX_LEGS = 40_000_000
_MEDIUM_OVER_SOFT = 10
"""The least medium cost weighs this many of the largest soft ones."""


def fleet_of(model: Model, order: Order, timing: Timing) -> tuple[Fleet | None, list[Unfit]]:
    """Where rules are unfit, the fleet is of the others, and good only to start from."""
    try:
        demands = Demands(model, order, timing)
        return _Builder(demands).fleet(), demands.unfit
    except Misfit as misfit:
        return None, [Unfit("sequence", str(misfit))]


def tour_of(fleet: Fleet) -> Tour | None:
    vehicle, stops = fleet.vehicles[0], len(fleet.prizes)
    limits = min(fleet.latest.min(), fleet.prizes.min(), vehicle.latest_end)
    if len(fleet.vehicles) > 1 or limits < NEVER or vehicle.capacities or len(fleet.shipments):
        return None
    rows, columns = [*range(stops), vehicle.first_node], [*range(stops), vehicle.last_node]
    return Tour(fleet.profiles[0].costs[np.ix_(rows, columns)])


class _Builder:
    def __init__(self, demands: Demands) -> None:
        self._demands, self._grid = demands, demands.grid
        grid, prices = demands.grid, demands.prices.values()
        tables = [demands.travel, demands.barred, *(each.legs for each in prices)]
        columns = [demands.allowed, demands.durations, *(each.stops[:, :-1] for each in prices)]
        self._kind, self._examples = _alike([*columns, *(grid.kinds(x)[None] for x in tables)])
        ways = [way(x) for x in tables if x is not ZERO for way in (grid.outward, grid.homeward)]
        self._depot, self._homes = _alike([np.zeros((1, grid.values)), *ways])
        self._nodes = grid.entities + len(self._homes) + (not demands.closed)
        if len(self._examples) * self._nodes**2 > _MAX_LEGS:
            raise Misfit(f"needs tables of over {_MAX_LEGS:,} legs")

    def fleet(self) -> Fleet:
        demands, entities = self._demands, self._grid.entities
        costs, fixed, prizes = self._weighed(*map(demands.prices.get, (Level.MEDIUM, Level.SOFT)))
        prizes = np.where(demands.optional, prizes, np.inf)
        times = list(map(self._times, self._examples))
        origin = demands.starts.min()
        earliest, starts = np.maximum(demands.earliest - origin, 0), demands.starts - origin
        is_timed = np.isfinite(np.r_[demands.latest, demands.latest_ends]).any()
        tick = scale_for([*times, earliest, starts]) if is_timed else 0
        cent = scale_for([*costs, fixed, prizes])
        profiles = []
        for value, cost, time in zip(self._examples, costs, times, strict=True):
            barred = self._barred(value)
            legs = nearest(cost * cent), at_least(time * tick)
            profiles.append(Profile(*(np.where(barred, NEVER, each) for each in legs)))
        deliveries, pickups, capacities = self._cargo()
        ends = at_most((demands.latest_ends - origin) * (tick or 1)).tolist()
        vehicles = tuple(
            Vehicle(
                profile=int(self._kind[value]),
                first_node=(home := entities + int(self._depot[value])),
                last_node=home if demands.closed else self._nodes - 1,
                start=(start := int(at_least(starts[value] * tick))),
                latest_end=max(start, ends[value]),
                capacities=tuple(capacities[value].tolist()),
                fixed_cost=int(nearest(fixed[value] * cent)),
            )
            for value in range(self._grid.values)
        )
        opens = at_least(earliest * tick)
        closes = np.maximum(opens, at_most((demands.latest - origin) * (tick or 1)))
        loads = deliveries, pickups, demands.shipments
        return Fleet(tuple(profiles), vehicles, opens, closes, *loads, nearest(prizes * cent))

    def _weighed(self, *levels: Prices | None) -> tuple[list[Floats], Floats, Floats]:
        medium, soft = (self._costs(each) for each in levels if each)
        steps = [each[each > 1e-9].min(initial=np.inf) for each in medium]
        if min(steps) < np.inf:
            weight = _MEDIUM_OVER_SOFT * (max(each.max() for each in soft) or 1) / min(steps)
            soft = [np.ceil(weight) * x + y for x, y in zip(medium, soft, strict=True)]
        return soft[:-2], soft[-2], soft[-1]

    def _costs(self, prices: Prices) -> list[Floats]:
        """Each profile's legs, then the fixed costs and the prizes."""
        allowed, stops = self._demands.allowed, prices.stops[:, :-1]
        cheapest = np.where(allowed, stops, stops.max(axis=1, keepdims=True)).min(axis=1)
        matrices = [self._matrix(prices.legs, value) for value in self._examples]
        for value, matrix in zip(self._examples, matrices, strict=True):
            matrix[:, : len(stops)] += np.maximum(0, stops[:, value] - cheapest)
            np.fill_diagonal(matrix, 0)
        prizes = np.maximum(0, prices.stops[:, -1] - cheapest) * self._demands.optional
        return [*matrices, prices.vehicles, prizes]

    def _times(self, value: int) -> Floats:
        matrix = self._matrix(self._demands.travel, value)
        matrix[: self._grid.entities] += self._demands.durations[:, value, None]
        np.fill_diagonal(matrix, 0)
        return matrix

    def _barred(self, value: int) -> Any:
        barred = self._matrix(self._demands.barred, value) > 0
        barred[:, : self._grid.entities] |= ~self._demands.allowed[:, value]
        np.fill_diagonal(barred, False)
        return barred

    def _matrix(self, table: Lookup, value: int) -> Floats:
        grid, matrix = self._grid, np.zeros((self._nodes, self._nodes))
        if table is not ZERO:
            stops = slice(grid.entities)
            depots = slice(grid.entities, grid.entities + len(self._homes))
            matrix[stops, stops] = grid.between(table, value)
            matrix[depots, stops] = grid.outward(table)[:, self._homes].T
            if self._demands.closed:
                matrix[stops, depots] = grid.homeward(table)[:, self._homes]
        return matrix

    def _cargo(self) -> tuple[Integers, Integers, Integers]:
        cargoes, grid = self._demands.cargoes, self._grid
        deliveries, pickups = np.zeros((2, grid.entities, len(cargoes)), np.int64)
        capacities = np.zeros((grid.values, len(cargoes)), np.int64)
        for kind, cargo in enumerate(cargoes):
            scale = scale_for([cargo.deliveries, cargo.pickups])
            deliveries[:, kind] = at_least(cargo.deliveries * scale)
            pickups[:, kind] = at_least(cargo.pickups * scale)
            capacities[:, kind] = at_most(cargo.capacities * scale + 1e-6)
        return deliveries, pickups, capacities


def _alike(tables: Sequence[Any]) -> tuple[Integers, list[int]]:
    """For tables with a column for each value: each value's kind, and a value of each kind."""
    kind_of: dict[bytes, int] = {}
    columns = np.concatenate(tables, dtype=float).T
    kinds = np.array([kind_of.setdefault(column.tobytes(), len(kind_of)) for column in columns])
    return kinds, np.unique(kinds, return_index=True)[1].tolist()
