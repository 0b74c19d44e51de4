"""What each rule of a model asks of a fleet, in the spec's own units."""

from typing import NamedTuple

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.deadlines import END, LIST_END, START, deadlines_of
from solver_mcp.model.formulas import ZERO, Floats, Lookup, apply
from solver_mcp.model.grids import Grid, is_by_leg
from solver_mcp.model.order import (
    Latest,
    LegCosts,
    Loads,
    Opaque,
    Order,
    OrderPenalty,
    StopCosts,
    Timing,
    Waits,
)
from solver_mcp.model.recognition.fit import Misfit, Unfit, by_entity, by_placement, is_always
from solver_mcp.model.terms import UNBOUNDED, BoundedSums, Costs, Groups, Model, Openings, Penalty

_MARGIN = 1e-9


class Cargo(NamedTuple):
    deliveries: Floats
    pickups: Floats
    capacities: Floats


class Prices:
    """Of one level."""

    def __init__(self, grid: Grid) -> None:
        self.legs: Lookup = ZERO
        self.stops = np.zeros((grid.entities, grid.values + 1))
        """By entity and value; the last column is for leaving the entity out."""
        self.vehicles = np.zeros(grid.values)


class Demands:
    """Raises Misfit for a `sequence` that no fleet has. Rules that misfit are listed in `unfit`."""

    def __init__(self, model: Model, order: Order, timing: Timing) -> None:
        self.grid = grid = Grid(order.entities, order.values)
        if not is_by_leg(timing.travel):
            raise Misfit("has a travel that depends on order or time")
        self.travel, self.closed = timing.travel, timing.closed
        self.allowed = model.lawful[:, : grid.values].copy()
        self.optional = model.lawful[:, grid.values :].any(axis=1)
        self.starts = grid.by_value(timing.start)
        self.durations = by_placement(timing.duration, grid)
        earliest = by_placement(timing.earliest, grid)
        waits = self.allowed & (earliest > self.starts)
        self.earliest = by_entity(earliest, self.allowed & waits.any(axis=1, keepdims=True))
        self.earliest[~waits.any(axis=1)] = self.starts.min()
        self.latest, self.latest_ends = np.full(grid.entities, np.inf), np.full(grid.values, np.inf)
        self.barred: Lookup = ZERO
        self.prices = {level: Prices(grid) for level in (Level.MEDIUM, Level.SOFT)}
        self.cargoes: list[Cargo] = []
        self.shipments = np.zeros((0, 2), np.int64)
        self.unfit: list[Unfit] = []
        waits_first = sorted(order.penalties, key=lambda each: not isinstance(each.term, Waits))
        penalties: list[OrderPenalty | Penalty] = [*waits_first, *model.penalties]
        for penalty in penalties:
            try:
                self._take(penalty)
            except Misfit as misfit:
                self.unfit.append(Unfit(penalty.rule, str(misfit)))
        # The engines take no window that closes before it opens.
        soonest = np.maximum(self.earliest[:, None], self.starts)
        latest = np.minimum(self.latest[:, None], self.latest_ends)
        self.allowed &= soonest <= latest + _MARGIN

    def _take(self, penalty: OrderPenalty | Penalty) -> None:
        if penalty.level is not Level.HARD:
            size = penalty.unit if isinstance(penalty, Penalty) else penalty.weight
            return self._price(penalty, self.prices[penalty.level], float(size))
        match penalty.term:
            case Costs():
                pass  # in `allowed` already
            case BoundedSums() as term:
                self._capacity(term)
            case Loads() as term:
                self._loads(term)
            case Waits() as term:
                self._pair(term)
            case StopCosts() as term:
                self._deadlines(term)
            case LegCosts(amount=amount) if is_by_leg(amount):
                self.barred = _added(self.barred, amount)
            case term:
                raise Misfit(_reason(term, "is no capacity, time window or shipment"))
        return None

    def _price(self, penalty: OrderPenalty | Penalty, prices: Prices, size: float) -> None:
        match penalty.term:
            case Costs(table=table):
                prices.stops[:, : table.shape[1]] += size * table
            case Openings(groups=groups, cost=cost) if cost.min() >= 0:
                amounts, group_of = self._by_list(groups)
                if (self.allowed & (group_of >= 0) & (amounts == 0)).any():
                    raise Misfit("counts some entities only")
                prices.vehicles += size * np.where(group_of >= 0, cost[group_of], 0)
            case LegCosts(amount=amount) if is_by_leg(amount) and not (amount.numbers < 0).any():
                prices.legs = _added(prices.legs, amount, size)
            case Latest(selected=selected, of_stops=False) if is_always(selected, 1):
                if (
                    self.grid.values > 1
                    or self.earliest.max() > self.starts[0]
                    or self.starts[0] < 0
                ):
                    raise Misfit("is a makespan")
                prices.legs = _added(prices.legs, self.travel, size)
                prices.stops[:, :1] += size * self.durations
            case term:
                raise Misfit(_reason(term, "is no cost of legs, stops or vehicles"))

    def _by_list(self, groups: Groups) -> tuple[Floats, np.ndarray]:
        """The amount of each placement, and each value's group or -1."""
        group_of = np.full(self.grid.values, -1)
        group_of[groups.value] = groups.group
        used = group_of[group_of >= 0]
        is_shared = len(np.unique(used)) < len(used)
        if is_shared or groups.label is not None or (group_of[groups.value] != groups.group).any():
            raise Misfit("is no plain total by value")
        amounts = np.zeros(self.grid)
        amounts[groups.entity, groups.value] = groups.amount
        return amounts, group_of

    def _capacity(self, term: BoundedSums) -> None:
        amounts, group_of = self._by_list(term.groups)
        if (term.low > 0).any() or (term.high < 0).any() or (amounts < 0).any():
            raise Misfit("has a minimum, or negative amounts")
        limited = (group_of >= 0) & (term.high[group_of] < UNBOUNDED)
        deliveries = by_entity(amounts, self.allowed & limited)
        if deliveries[self.shipments].any():
            raise Misfit("counts pickups and deliveries as if they never left the vehicle")
        capacities = np.where(limited, term.high[group_of], np.inf)
        self.cargoes.append(Cargo(deliveries, np.zeros_like(deliveries), capacities))

    def _loads(self, term: Loads) -> None:
        grid = self.grid
        if term.low and (term.low.numbers > 0).any():
            raise Misfit("has a minimum")
        selected = by_placement(term.selected, grid) == 1
        limited = selected.any(axis=0)
        deliveries, change = (
            by_entity(np.where(selected, by_placement(each, grid), 0), self.allowed & limited)
            for each in (term.preload, term.change)
        )
        pickups, (first, second) = change + deliveries, self.shipments.T
        if deliveries[self.shipments].any() or (pickups[first] != -pickups[second]).any():
            raise Misfit("does not unload at a delivery what its pickup loaded")
        pickups[second] = 0
        capacities = np.where(limited, grid.by_value(term.high) if term.high else np.inf, np.inf)
        if min(deliveries.min(), pickups.min(), capacities.min()) < 0:
            raise Misfit("unloads what was neither preloaded nor picked up by a partner")
        self.cargoes.append(Cargo(deliveries, pickups, capacities))

    def _pair(self, term: Waits) -> None:
        pairs = np.r_[self.shipments, np.column_stack([term.first, term.second])]
        if not term.same_value or not term.gap.is_always(0) or len(np.unique(pairs)) < pairs.size:
            raise Misfit("is no plain pickup and delivery")
        self.shipments = pairs

    def _deadlines(self, term: StopCosts) -> None:
        if (limits := deadlines_of(term.amount, self.grid)) is None:
            raise Misfit("is no plain deadline")
        allowed = self.allowed & (np.minimum.reduce(list(limits.values())) > -np.inf)
        ends, list_ends = limits[END], limits[LIST_END]
        if not self.closed and (ends == ends[0]).all() and (ends != ends[0, 0]).any():
            ends, list_ends = np.full(self.grid, np.inf), np.minimum(ends, list_ends)
        latest = by_entity(np.minimum(limits[START], ends - self.durations), allowed)
        latest_ends = by_entity(list_ends.T, allowed.T)
        self.allowed = allowed
        self.latest = np.minimum(self.latest, np.where(allowed.any(axis=1), latest, np.inf))
        self.latest_ends = np.minimum(self.latest_ends, latest_ends)


def _added(total: Lookup, table: Lookup, times: float = 1) -> Lookup:
    if times != 1:
        table = Lookup(table.numbers * times, table.classes, 0)
    if not is_by_leg(both := table if total is ZERO else apply("+", total, table)):
        raise Misfit("makes the table of legs too large")
    return both


def _reason(term: object, otherwise: str) -> str:
    return f"is interpreted, as {term.reason}" if isinstance(term, Opaque) else otherwise
