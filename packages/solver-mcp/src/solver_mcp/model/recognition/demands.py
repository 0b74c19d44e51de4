"""What each rule of a model asks of a fleet, in the spec's own units."""

from typing import NamedTuple

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.deadlines import END, LIST_END, START, deadlines_of
from solver_mcp.model.formulas import (
    ZERO,
    Applied,
    Fact,
    Floats,
    Lookup,
    Reading,
    Who,
    apply,
    constant,
    leaves_of,
    substituted,
)
from solver_mcp.model.grids import Grid, is_by_leg, is_by_placement
from solver_mcp.model.order import (
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    Order,
    OrderPenalty,
    StopCosts,
    Timing,
    Waits,
)
from solver_mcp.model.recognition.estimates import fines_of, least_of
from solver_mcp.model.recognition.fit import Misfit, Unfit, by_entity, by_placement, is_always
from solver_mcp.model.terms import UNBOUNDED, BoundedSums, Costs, Groups, Model, Openings, Penalty

_MARGIN = 1e-9
_LIST_START = Reading(Who.A_VALUE, Fact.START)
_PLACEMENT = Who.A, Who.A_VALUE
_LEG = *_PLACEMENT, Who.B


class Cargo(NamedTuple):
    """Of one trip."""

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
        self.fines = np.zeros(grid.entities)


class Demands:
    """What a fleet cannot state exactly, it states more loosely or not at all, and lists in `rest`.

    Rules that cannot be compiled are in `unfit`. Raises Misfit where the tables are too large.
    """

    def __init__(self, model: Model, order: Order, timing: Timing) -> None:
        self.grid = grid = Grid(order.entities, order.values)
        self.timing, self.closed = timing, timing.closed
        self.allowed = model.lawful[:, : grid.values].copy()
        self.optional = model.lawful[:, grid.values :].any(axis=1)
        self.starts = grid.by_value(timing.start)
        self.is_timed_exactly = self._take_times(timing)
        self.latest, self.latest_ends = np.full(grid.entities, np.inf), np.full(grid.values, np.inf)
        self.due, self.most_trips = self.latest.copy(), np.full(grid.values, grid.entities)
        self.longest = self.latest_ends.copy()
        self.day_lengths: list[StopCosts] = []
        self.barred: Lookup = ZERO
        self.prices = {level: Prices(grid) for level in (Level.MEDIUM, Level.SOFT)}
        self.cargoes: list[Cargo] = []
        self.shipments = np.zeros((0, 2), np.int64)
        self.rest: list[OrderPenalty | Penalty] = []
        self.estimated: list[OrderPenalty] = []
        """Costs of legs that are in the prices, but only stand in for some of the rest."""
        self.fined: list[OrderPenalty] = []
        self._is_fined_exactly = True
        self.unfit = [
            Unfit(x.rule, f"is interpreted, as {x.term.reason}")
            for x in order.penalties
            if isinstance(x.term, Opaque)
        ]
        waits_first = sorted(order.penalties, key=lambda each: not isinstance(each.term, Waits))
        penalties: list[OrderPenalty | Penalty] = [*waits_first, *model.penalties]
        for penalty in (each for each in penalties if not isinstance(each.term, Opaque)):
            try:
                self._take(penalty)
            except Misfit:
                self.rest.append(penalty)
        self.is_timed_exactly &= not any(_makes_wait(each) for each in self.rest)
        if timing.latest_start and (
            self.rest or not (self.is_timed_exactly and self._shifts_natively())
        ):
            self.is_timed_exactly = False
            known = [x for x in order.penalties if any(x.term is y for y in self.day_lengths)]
            self.rest += [each for each in known if all(each is not x for x in self.rest)]
        self.recounts_fines = not (self._is_fined_exactly and self.is_timed_exactly)
        self.rest += self.fined * self.recounts_fines
        # The engines take no window that closes before it opens.
        soonest = np.maximum(self.earliest[:, None], self.starts)
        self.allowed &= soonest <= np.minimum(self.latest[:, None], self.latest_ends) + _MARGIN

    def _take_times(self, timing: Timing) -> bool:
        """Whether the fleet's times are the true ones."""
        grid = self.grid
        self.travel = least_of(timing.travel, _LEG)
        self.durations = grid.by_placement(duration := least_of(timing.duration, _PLACEMENT))
        opens = (
            timing.earliest
            if is_by_placement(timing.earliest)
            else least_of(timing.earliest, _PLACEMENT)
        )
        earliest = np.maximum(grid.by_placement(opens), self.starts)
        self.earliest = np.where(self.allowed, earliest, earliest.max()).min(axis=1)
        is_one = (np.maximum(self.earliest[:, None], self.starts) == earliest)[self.allowed].all()
        legs = self.travel.numbers.ravel()[:: 1 + self.travel.numbers.size // 10**5]
        self.typical_time = float(self.durations.mean() + legs.mean() / grid.entities**0.3) or 1
        is_static = (self.travel, duration, opens) == (
            timing.travel,
            timing.duration,
            timing.earliest,
        )
        return is_static and is_one and not (timing.gaps or timing.breaks or timing.frozen)

    def _take(self, penalty: OrderPenalty | Penalty) -> None:
        if isinstance(penalty, Penalty) and penalty.level is not Level.HARD:
            return self._price(penalty, self.prices[penalty.level], float(penalty.unit))
        if isinstance(penalty, OrderPenalty) and penalty.level is not Level.HARD:
            return self._price_order(penalty, self.prices[penalty.level], float(penalty.weight))
        match penalty.term:
            case Costs():
                pass  # in `allowed` already
            case BoundedSums() as term if not self.timing.reloading:
                self._capacity(term)
            case ListCosts(high=Lookup() as high) as term if term.per_trip == bool(
                self.timing.reloading
            ):
                self._loads(
                    Loads(term.selected, term.summand, apply("-", ZERO, term.summand), None, high)
                )
            case Loads() as term:
                self._loads(term)
            case Waits() as term:
                self._pair(term)
            case StopCosts(Applied("<=", (Lookup() as most, Reading(Who.A, Fact.TRIP)))) if (
                most.classes.keys() <= {Who.A_VALUE}
            ):
                self.most_trips = np.minimum(self.most_trips, np.ceil(self.grid.by_value(most)))
            case StopCosts() as term if _LIST_START in leaves_of(term.amount):
                self._day_length(term)
            case StopCosts() as term:
                self._deadlines(term)
            case LegCosts(amount=amount) if is_by_leg(amount):
                self.barred = _added(self.barred, amount)
            case _:
                raise Misfit
        return None

    def _price(self, penalty: Penalty, prices: Prices, size: float) -> None:
        match penalty.term:
            case Costs(table=table):
                prices.stops[:, : table.shape[1]] += size * table
            case Openings(groups=groups, cost=cost) if cost.min() >= 0:
                amounts, group_of = self._by_list(groups)
                if (self.allowed & (group_of >= 0) & (amounts == 0)).any():
                    raise Misfit
                prices.vehicles += size * np.where(group_of >= 0, cost[group_of], 0)
            case _:
                raise Misfit

    def _price_order(self, penalty: OrderPenalty, prices: Prices, size: float) -> None:
        match penalty.term:
            case LegCosts(amount=amount) if is_by_leg(amount) and not (amount.numbers < 0).any():
                prices.legs = _added(prices.legs, amount, size)
            case LegCosts(amount=amount) if not is_by_leg(amount):
                prices.legs = _added(prices.legs, estimate := least_of(amount, _LEG), size)
                self.estimated.append(
                    OrderPenalty("", penalty.level, LegCosts(estimate), penalty.weight)
                )
                raise Misfit
            case StopCosts() as term:
                self._fines(penalty, term, prices, size)
            case Latest(selected=selected, of_stops=False) if is_always(selected, 1):
                never_waits = self.earliest.max() <= self.starts[0] >= 0 and self.is_timed_exactly
                if self.grid.values > 1 or not never_waits or self.timing.reloading:
                    raise Misfit
                prices.legs = _added(prices.legs, self.travel, size)
                prices.stops[:, :1] += size * self.durations
            case _:
                raise Misfit

    def _fines(self, penalty: OrderPenalty, term: StopCosts, prices: Prices, size: float) -> None:
        values = self.allowed.argmax(axis=1)
        durations = self.durations[np.arange(len(values)), values]
        fines = fines_of(
            term.amount, self.grid.owners[values], durations, self.earliest, self.typical_time
        )
        if not fines or not fines.rate.any():
            raise Misfit
        is_alone = (np.isinf(self.due) | np.isinf(fines.due) | (self.due == fines.due)).all()
        is_even = (
            not fines.base[self.optional].any()
            and (self.durations == durations[:, None])[self.allowed].all()
        )
        self._is_fined_exactly &= bool(fines.is_exact and is_alone and is_even)
        self.due = np.minimum(self.due, fines.due)
        prices.fines += size * fines.rate
        self.fined.append(penalty)

    def _by_list(self, groups: Groups) -> tuple[Floats, np.ndarray]:
        """The amount of each placement, and each value's group or -1."""
        group_of = np.full(self.grid.values, -1)
        group_of[groups.value] = groups.group
        used = group_of[group_of >= 0]
        is_shared = len(np.unique(used)) < len(used)
        if is_shared or groups.label is not None or (group_of[groups.value] != groups.group).any():
            raise Misfit
        amounts = np.zeros(self.grid)
        amounts[groups.entity, groups.value] = groups.amount
        return amounts, group_of

    def _capacity(self, term: BoundedSums) -> None:
        amounts, group_of = self._by_list(term.groups)
        if (term.high < 0).any() or (amounts < 0).any():
            raise Misfit
        limited = (group_of >= 0) & (term.high[group_of] < UNBOUNDED)
        deliveries = by_entity(amounts, self.allowed & limited)
        if deliveries[self.shipments].any():  # as if they never left the vehicle
            raise Misfit
        if limited.any():
            capacities = np.where(limited, term.high[group_of], np.inf)
            self.cargoes.append(Cargo(deliveries, np.zeros_like(deliveries), capacities))
        if (term.low > 0).any():
            raise Misfit

    def _loads(self, term: Loads) -> None:
        grid = self.grid
        selected = by_placement(term.selected, grid) == 1
        limited = selected.any(axis=0)
        deliveries, change = (
            by_entity(np.where(selected, by_placement(each, grid), 0), self.allowed & limited)
            for each in (term.preload, term.change)
        )
        pickups, (first, second) = change + deliveries, self.shipments.T
        if deliveries[self.shipments].any() or (pickups[first] != -pickups[second]).any():
            raise Misfit
        pickups[second] = 0
        capacities = np.where(limited, grid.by_value(term.high) if term.high else np.inf, np.inf)
        if min(deliveries.min(), pickups.min(), capacities.min()) < 0:
            raise Misfit
        self.cargoes.append(Cargo(deliveries, pickups * (not self.timing.reloading), capacities))
        if (term.low and (term.low.numbers > 0).any()) or (self.timing.reloading and pickups.any()):
            raise Misfit

    def _pair(self, term: Waits) -> None:
        pairs = np.r_[self.shipments, np.column_stack([term.first, term.second])]
        is_plain = term.same_value and term.gap.is_always(0) and len(np.unique(pairs)) == pairs.size
        if not is_plain or self.timing.reloading or self.timing.frozen:
            raise Misfit
        self.shipments = pairs

    def _day_length(self, term: StopCosts) -> None:
        """It is one if a later start puts off the deadline for the end by as much."""
        one, other = (
            deadlines_of(substituted(term.amount, {_LIST_START: constant(start)}), self.grid)
            for start in (0, 1)
        )
        if not one or not other or self.timing.reloading or len(self.shipments):
            raise Misfit
        if not np.allclose(one[LIST_END] + 1, other[LIST_END], 0, 1e-6):
            raise Misfit
        longest, is_exact = _loosest(one[LIST_END].T, self.allowed.T)
        self.longest = np.minimum(self.longest, longest)
        self.day_lengths.append(term)
        if not is_exact or min(one[START].min(), one[END].min()) < np.inf:
            raise Misfit

    def _shifts_natively(self) -> bool:
        """Whether the fleet's deadlines are the very windows that a late departure heeds."""
        if not self.timing.latest_start:
            return True
        closes = self.grid.by_placement(self.timing.closes or Lookup(np.array(np.inf), {}, 0))
        return (
            not self.fined and np.isclose(closes, self.latest[:, None], 0, 1e-6)[self.allowed].all()
        )

    def _deadlines(self, term: StopCosts) -> None:
        if (limits := deadlines_of(term.amount, self.grid)) is None:
            raise Misfit
        allowed = self.allowed = self.allowed & (np.minimum.reduce(list(limits.values())) > -np.inf)
        ends, list_ends = limits[END], limits[LIST_END]
        if not self.closed and (ends == ends[0]).all() and (ends != ends[0, 0]).any():
            ends, list_ends = np.full(self.grid, np.inf), np.minimum(ends, list_ends)
        latest, is_exact = _loosest(np.minimum(limits[START], ends - self.durations), allowed)
        latest_ends, are_exact = _loosest(list_ends.T, allowed.T)
        self.latest = np.minimum(self.latest, latest)
        self.latest_ends = np.minimum(self.latest_ends, latest_ends)
        if not (
            is_exact
            and are_exact
            and (is_by_placement(self.timing.duration) or np.isinf(ends).all())
        ):
            raise Misfit


def _makes_wait(penalty: OrderPenalty | Penalty) -> bool:
    return isinstance(penalty.term, Waits | Meetings)


def _loosest(limits: Floats, allowed: np.ndarray) -> tuple[Floats, bool]:
    """Of each row's allowed cells, and whether they all agree."""
    highest = np.where(allowed, limits, -np.inf).max(axis=1)
    is_exact = not (allowed & (limits != highest[:, None])).any()
    return np.where(allowed.any(axis=1), highest, np.inf), is_exact


def _added(total: Lookup, table: Lookup, times: float = 1) -> Lookup:
    if times != 1:
        table = Lookup(table.numbers * times, table.classes, 0)
    if not is_by_leg(both := table if total is ZERO else apply("+", total, table)):
        raise Misfit
    return both
