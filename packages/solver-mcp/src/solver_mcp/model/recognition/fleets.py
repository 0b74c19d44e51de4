"""A model as a fleet, perhaps with rules of its own, or as a single tour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.formulas import ZERO, Floats, Lookup, Who, reads_time
from solver_mcp.model.order import (
    Latest,
    LegCosts,
    Order,
    OrderPenalty,
    OrderTerm,
    Timing,
    formulas_of,
)
from solver_mcp.model.recognition.demands import Demands, Prices
from solver_mcp.model.recognition.fit import Misfit, Unfit, at_least, at_most, nearest, scale_for
from solver_mcp.model.recognition.ties import rings_of
from solver_mcp.model.structures import NEVER, Fines, Fleet, Profile, Tour, Vehicle, Whole
from solver_mcp.model.terms import Costs, Integers, Model, Pairs, Penalty

_MAX_LEGS = 40_000_000
_MEDIUM_OVER_SOFT = 10
"""The least medium cost weighs this many of the largest soft ones."""
_LASTING_GUIDE = 0.1
"""Where nothing prices legs, travel time ranks the spots. So much of it stays in the energy."""


class Priced(NamedTuple):
    """In the fleet's costs, 1 of a term that is not hard is felt as `weight`, and is `unit`."""

    term: OrderTerm
    is_hard: bool
    weight: float = 1
    unit: float = 1


@dataclass(frozen=True)
class RichFleet:
    """Its fleet admits all feasible routes, and ranks them roughly. The rest makes that exact."""

    fleet: Fleet
    timing: Timing
    terms: list[Priced]
    counts: Model
    """The other rules that read no order."""
    units: tuple[float, float]
    """What 1 on the medium and on the soft level is in the fleet's costs."""
    latest: Floats
    latest_ends: Floats
    """The fleet's deadlines, in the spec's units. The terms do not repeat them."""
    typical_time: float
    recounts_fines: bool
    """Whether the terms repeat the fleet's fines."""


def fleet_of(
    model: Model, order: Order, timing: Timing
) -> tuple[Fleet | RichFleet | None, list[Unfit]]:
    """Where rules are unfit, the fleet is of the others, and good only to start from."""
    try:
        demands = Demands(model, order, timing)
        builder = _Builder(demands, order)
    except Misfit as misfit:
        return None, [Unfit("sequence", str(misfit))]
    if not builder.is_rich:
        return builder.fleet, demands.unfit
    counts = Model(model.allowed, [each for each in demands.rest if isinstance(each, Penalty)])
    times = demands.latest, demands.latest_ends, demands.typical_time, demands.recounts_fines
    units = builder.units[Level.MEDIUM], builder.units[Level.SOFT]
    return RichFleet(builder.fleet, timing, builder.terms(), counts, units, *times), demands.unfit


def tour_of(fleet: Fleet | RichFleet) -> Tour | None:
    if isinstance(fleet, RichFleet) or fleet.fines or fleet.releases is not None:
        return None
    vehicle, stops = fleet.vehicles[0], len(fleet.prizes)
    limits = min(fleet.latest.min(), fleet.prizes.min(), vehicle.latest_end, vehicle.longest)
    if len(fleet.vehicles) > 1 or limits < NEVER or vehicle.capacities or len(fleet.shipments):
        return None
    rows, columns = [*range(stops), vehicle.first_node], [*range(stops), vehicle.last_node]
    legs = fleet.profiles[0].costs[np.ix_(rows, columns)]
    if fleet.tolls is not None:
        legs[:, :stops] = np.minimum(legs[:, :stops] + fleet.tolls[:, 0], NEVER)
    return Tour(legs)


class _Builder:
    def __init__(self, demands: Demands, order: Order) -> None:
        self._demands, self._grid = demands, demands.grid
        self.is_rich = bool(demands.rest) or not demands.is_timed_exactly
        self._guide = self._add_guide()
        limits = np.r_[demands.latest, demands.latest_ends, demands.due, demands.longest]
        self._is_timed = bool(np.isfinite(limits).any())
        grid, prices = demands.grid, demands.prices.values()
        tables = [
            demands.travel if self._is_timed else ZERO,
            demands.barred,
            *(x.legs for x in prices),
        ]
        columns = [grid.kinds(x)[None] for x in tables] + [demands.durations] * self._is_timed
        self._kind, self._examples = _alike(columns)
        ways = [way(x) for x in tables if x is not ZERO for way in (grid.outward, grid.homeward)]
        self._depot, self._homes = _alike([np.zeros((1, grid.values)), *ways])
        self._nodes = grid.entities + len(self._homes) + (not demands.closed)
        if len(self._examples) * self._nodes**2 > _MAX_LEGS:
            raise Misfit(f"needs tables of over {_MAX_LEGS:,} legs")
        self._marks = (
            [order.value_kinds[None], *map(self._marks_of, demands.rest)] if self.is_rich else []
        )
        self.fleet = self._fleet()

    def terms(self) -> list[Priced]:
        def priced(penalty: OrderPenalty, sign: int = 1) -> Priced:
            unit = sign * float(penalty.weight) * self.units.get(penalty.level, 0)
            return Priced(penalty.term, penalty.level is Level.HARD, unit, unit)

        demands = self._demands
        terms = [priced(each) for each in demands.rest if isinstance(each, OrderPenalty)]
        terms += [priced(each, -1) for each in demands.estimated]
        if rate := self._guide[0] * self.units[Level.SOFT]:
            terms.append(
                Priced(LegCosts(demands.travel), False, (self._guide[1] - 1) * rate, -rate)
            )
        return terms

    def _add_guide(self) -> tuple[float, float]:
        """The price of travel time, where legs have none; and its share in the energy."""
        demands = self._demands
        if not self.is_rich or any(x.legs is not ZERO for x in demands.prices.values()):
            return 0, 0
        goals = [
            x for x in demands.rest if isinstance(x, OrderPenalty) and x.level is not Level.HARD
        ]
        goals = [
            x
            for x in goals
            if isinstance(x.term, Latest) or any(map(reads_time, formulas_of(x.term)))
        ]
        rate, share = (
            float(min((x.weight for x in goals), default=1e-3 / demands.typical_time)),
            1.0,
        )
        if any(isinstance(x.term, Latest) for x in goals):
            rate /= self._grid.values**0.5
        elif goals:
            share = _LASTING_GUIDE
        if not (travel := demands.travel).is_always(0):
            demands.prices[Level.SOFT].legs = Lookup(travel.numbers * rate, travel.classes, 0)
            return rate, share
        return 0, 0

    def _marks_of(self, penalty: OrderPenalty | Penalty) -> Floats:
        """Rows that differ for most values that a rule without order tells apart."""
        values = self._grid.values
        if not isinstance(penalty, Penalty) or isinstance(term := penalty.term, Costs):
            return np.zeros((0, values))
        if isinstance(term, Pairs):
            return np.concatenate([term.tables.sum(axis=x) for x in (1, 2)], dtype=float)[
                :, :values
            ]
        groups = term.groups
        bounds = [getattr(term, name) for name in ("low", "high", "cost") if hasattr(term, name)]
        parts = [
            groups.amount * np.sqrt(groups.entity + 2),
            *(x[groups.group] % 9973 for x in bounds),
        ]
        parts.append(np.bincount(groups.group)[groups.group])
        return np.array([np.bincount(groups.value, each, values)[:values] for each in parts])

    def _fleet(self) -> Fleet:
        demands, grid = self._demands, self._grid
        costs, charges, fixed, prizes, rates = self._weighed()
        optional = np.array(demands.optional)
        for ring in rings_of(x.term for x in demands.rest if isinstance(x, OrderPenalty)):
            optional[ring] = optional[ring].all()
        times = list(map(self._times, self._examples)) if self._is_timed else []
        origin, reloading = demands.starts.min(), demands.timing.reloading
        earliest, starts, due = (
            np.maximum(x - origin, 0) for x in (demands.earliest, demands.starts, demands.due)
        )
        releases, reload_times = np.zeros(grid.entities), np.zeros(grid.values)
        if reloading:
            releases = np.maximum(grid.by_placement(reloading.release)[:, 0] - origin, 0)
            reload_times = grid.by_placement(reloading.duration).max(axis=0) * (
                not demands.timing.frozen
            )
        tick = scale_for([*times, earliest, starts, due, releases, reload_times]) if times else 0
        # The other rules' costs are not whole, so they need the finest scale.
        finest = np.pi * np.array([self._least_cost(Level.SOFT) or 1] * self.is_rich)
        cent = scale_for([*costs, charges, fixed, prizes, rates / (tick or 1), finest])
        self.units = {level: weight * cent for level, weight in self._weights.items()}
        profiles = [
            self._profile(*each, cent, tick)
            for each in zip(self._examples, costs, times or costs, strict=True)
        ]
        tolls = np.where(demands.allowed, nearest(charges * cent), NEVER)
        for value, begun in enumerate(demands.timing.frozen or ()):
            tolls[:, value] = NEVER if begun.is_over else tolls[:, value]
            tolls[begun.stops, value] = 0
        column, columns = _alike([tolls, *self._marks])
        deliveries, pickups, capacities = self._cargo()
        ends = at_most((demands.latest_ends - origin) * (tick or 1)).tolist()
        longest = at_most(demands.longest * (tick or 1)).tolist()
        leaves = grid.by_value(demands.timing.latest_start or demands.timing.start) - origin
        vehicles = tuple(
            Vehicle(
                profile=int(self._kind[value]),
                first_node=(home := grid.entities + int(self._depot[value])),
                last_node=home if demands.closed else self._nodes - 1,
                start=(start := int(at_least(starts[value] * tick))),
                latest_end=max(start, ends[value]),
                capacities=tuple(capacities[value].tolist()),
                fixed_cost=int(nearest(fixed[value] * cent)),
                latest_start=max(start, int(at_most(leaves[value] * tick + 1e-6))),
                longest=longest[value],
                column=int(column[value]),
                reload_time=int(at_least(reload_times[value] * tick)),
                most_trips=int(demands.most_trips[value]) if reloading else 1,
            )
            for value in range(grid.values)
        )
        opens = at_least(earliest * tick)
        closes = np.maximum(opens, at_most((demands.latest - origin) * (tick or 1)))
        return Fleet(
            *(tuple(profiles), vehicles, opens, closes, deliveries, pickups, demands.shipments),
            prizes=nearest(np.where(optional, prizes, np.inf) * cent),
            tolls=tolls[:, columns] if tolls.any() or len(columns) > 1 else None,
            fines=Fines(nearest(due * tick), rates * cent / tick) if rates.any() else None,
            releases=at_least(releases * tick) if reloading else None,
            frozen=[each.visits for each in demands.timing.frozen or ()],
        )

    def _profile(
        self, value: int, costs: Floats, times: Floats, cent: float, tick: float
    ) -> Profile:
        legs = [
            _whole(costs, cent, nearest),
            _whole(times, tick, at_least) if tick else np.zeros(costs.shape, np.int64),
        ]
        if self._demands.barred is not ZERO:
            barred = self._matrix(self._demands.barred, value) > 0
            legs = [np.where(barred, NEVER, each) for each in legs]
        return Profile(*legs)

    def _weighed(self) -> tuple[list[Floats], Floats, Floats, Floats, Floats]:
        """Each profile's legs, the tolls, the fixed costs, the prizes and the rates of fines."""
        medium, soft = (self._costs(self._demands.prices[x]) for x in (Level.MEDIUM, Level.SOFT))
        steps = [x.min(initial=np.inf, where=x > 1e-9) for x in medium if x.any()]
        weight = 0.0
        if steps := list(filter(None, [*steps, self._least_cost(Level.MEDIUM)])):
            largest = max(*(each.max() for each in soft), self._largest_cost(Level.SOFT)) or 1
            weight = np.ceil(_MEDIUM_OVER_SOFT * largest / min(steps))
            soft = [weight * x + y if x.any() else y for x, y in zip(medium, soft, strict=True)]
        self._weights = {Level.MEDIUM: weight, Level.SOFT: 1.0}
        return soft[:-4], soft[-4], soft[-3], soft[-2], soft[-1]

    def _least_cost(self, level: Level) -> float:
        """Of a step of the other rules."""
        rest = (x for x in self._demands.rest if x.level is level)
        return float(min((x.unit if isinstance(x, Penalty) else x.weight for x in rest), default=0))

    def _largest_cost(self, level: Level) -> float:
        """A guess at what one stop may change of the other rules."""
        demands, sizes = self._demands, [0.0]
        for each in (x for x in demands.rest if x.level is level):
            if isinstance(each, OrderPenalty):
                sizes.append(float(each.weight) * demands.typical_time * self._grid.entities**0.5)
            elif not isinstance(term := each.term, Costs | Pairs):
                most = float(abs(term.groups.amount).max(initial=1))
                is_squared = not hasattr(term, "high")
                sizes.append(
                    float(each.unit) * most * (most * self._grid.entities if is_squared else 1)
                )
        return max(sizes)

    def _costs(self, prices: Prices) -> list[Floats]:
        allowed, stops = self._demands.allowed, prices.stops[:, :-1]
        cheapest = np.where(allowed, stops, stops.max(axis=1, keepdims=True)).min(axis=1)
        matrices = [self._matrix(prices.legs, value) for value in self._examples]
        prizes = np.maximum(0, prices.stops[:, -1] - cheapest) * self._demands.optional
        tolls = np.maximum(0, stops - cheapest[:, None]) * allowed
        return [*matrices, tolls, prices.vehicles, prizes, prices.fines]

    def _times(self, value: int) -> Floats:
        matrix = self._matrix(self._demands.travel, value)
        matrix[: self._grid.entities] += self._demands.durations[:, value, None]
        np.fill_diagonal(matrix, 0)
        return matrix

    def _matrix(self, table: Lookup, value: int) -> Floats:
        grid, matrix = self._grid, np.zeros((self._nodes, self._nodes))
        if table is not ZERO:
            stops, everyone = slice(grid.entities), np.arange(grid.entities)
            depots = slice(grid.entities, grid.entities + len(self._homes))
            for rows in _blocks(grid.entities):
                nodes = {
                    Who.A: everyone[rows, None],
                    Who.B: everyone,
                    Who.A_VALUE: grid.owners[value],
                }
                matrix[: grid.entities][rows, stops] = table.at(nodes)
            matrix[depots, stops] = grid.outward(table)[:, self._homes].T
            if self._demands.closed:
                matrix[stops, depots] = grid.homeward(table)[:, self._homes]
            np.fill_diagonal(matrix, 0)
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


def _blocks(count: int) -> list[slice]:
    """Of rows, so that no step copies a large table whole."""
    step = 1 + 2**17 // count
    return [slice(first, first + step) for first in range(0, count, step)]


def _whole(matrix: Floats, scale: float, rounded: Any) -> Whole:
    """In the same memory."""
    whole = matrix.view(np.int64)
    for rows in _blocks(len(matrix)):
        whole[rows] = rounded(matrix[rows] * scale)
    return whole


def _alike(tables: Sequence[Any]) -> tuple[Integers, list[int]]:
    """For tables with a column for each value: each value's kind, and a value of each kind."""
    kind_of: dict[bytes, int] = {}
    columns = np.concatenate(tables, dtype=float).T
    kinds = np.array([kind_of.setdefault(column.tobytes(), len(kind_of)) for column in columns])
    return kinds, np.unique(kinds, return_index=True)[1].tolist()
