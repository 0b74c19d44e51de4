"""A project in whole ticks, by entity and value: what the engines and the bounds work on."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.model.deadlines import END, START, deadlines_of
from solver_mcp.model.formulas import Lookup, Who
from solver_mcp.model.grids import Grid
from solver_mcp.model.order import StopCosts
from solver_mcp.model.project import (
    Closures,
    CostTerm,
    Lags,
    Project,
    ProjectPenalty,
    Releases,
    Resource,
    Usage,
)
from solver_mcp.model.project.calendars import FAR, OpenTimes
from solver_mcp.model.scaling import common_unit
from solver_mcp.model.terms import Integers, Model

FORBIDDEN = -1
"""A changeover that is null."""
LONGEST = 2**48
_TICKS_IN_A_STEP = 10**6
_MOST_STRETCHES = 200_000

ARC = np.dtype(
    [(name, "i8") for name in ("source", "from_end", "target", "to_end", "gap", "table", "is_lag")]
)
"""The target's time is at least `gap` after the source's; or, where `table` is not -1, what that
table has for their values, of which `gap` is the least. A max gap gives an arc that is no lag."""


class Shared(NamedTuple):
    """A resource, with its changeovers in ticks."""

    resource: Resource
    penalty: ProjectPenalty
    changeovers: Integers | None

    @property
    def is_hard(self) -> bool:
        return self.penalty.level is Level.HARD

    @property
    def is_unary(self) -> bool:
        """Whether no two members fit at once."""
        demands = self.resource.demand
        return len(demands) < 2 or np.partition(demands, 1)[:2].sum() > self.resource.capacity


class Network:
    def __init__(self, model: Model) -> None:
        assert model.project
        self.project = project = model.project
        self.entities, self.values = self.grid = Grid(model.entities, project.values)
        self.allowed = model.domains[:, : self.values]
        self.is_optional = np.asarray(model.domains[:, self.values :].any(axis=1))
        self.tick, self.is_exact = _tick_of(project)
        self.step = int(project.step / self.tick)
        self.first = project.first_step * self.step
        self.is_fixed = np.isin(np.arange(self.entities), list(project.frozen))
        works, keeps_out = project.works, project.has(Closures)
        self.duration = self._by_work(self._ticks(x.duration) for x in works)
        self.pauses = self._by_work(x.pauses for x in works) > 0
        self.calendar = self._by_work(x.calendar if x.pauses or keeps_out else -1 for x in works)
        earliest = self._by_work(self._ticks(x.earliest) for x in works)
        free = np.maximum(self.first, earliest if project.has(Releases) else -FAR)
        self.release = np.where(self.is_fixed[:, None], earliest, free)
        self.latest_start, self.latest_end = np.full((2, *self.grid), FAR)
        self.deadlines: list[ProjectPenalty] = []
        self.costs: list[ProjectPenalty] = []
        """The terms that are formulas, but for the `deadlines`."""
        for penalty in project.penalties:
            if isinstance(penalty.term, CostTerm):
                (self.deadlines if self._take_deadlines(penalty) else self.costs).append(penalty)
        self.resources = list(self._resources())
        self.gaps: list[Integers] = []
        """The arcs' tables. -FAR is no limit."""
        lags = [(x.rule, x.term) for x in project.penalties if isinstance(x.term, Lags)]
        parts = [(rule, arcs) for rule, term in lags for arcs in self._arcs(term)]
        self.arcs = np.concatenate([np.zeros(0, ARC), *(arcs for _, arcs in parts)])
        self.arc_rules = [rule for rule, arcs in parts for _ in range(len(arcs))]

    def time(self, ticks: int) -> Number:
        time = int(ticks) * self.tick
        return time.numerator if time.denominator == 1 else time

    def period(self) -> int:
        """After which the steps and the weeks repeat."""
        weeks = (int(x.period / self.tick) for x in self.project.calendars if x.hours)
        return math.lcm(self.step, *weeks)

    def calendars_reach(self) -> int:
        """The last time to which they can all be written out."""
        weekly = [x for x in self.project.calendars if x.hours]
        weeks = _MOST_STRETCHES // max(1, sum(len(x.hours) for x in weekly))
        return self.first + weeks * int(weekly[0].period / self.tick) if weekly else FAR

    def open_times(self, last: int) -> list[OpenTimes]:
        last = min(last, self.calendars_reach())
        return [OpenTimes(x, self.tick, self.first, last) for x in self.project.calendars]

    def longest(self) -> Integers:
        """From start to end, at most, once only the weeks are left of the calendars."""
        lengths = []
        for work in self.project.works:
            week = self.project.calendars[work.calendar] if work.pauses else None
            weekly = sum(y - x for x, y in week.hours) if week else 0
            weeks = math.ceil(Fraction(work.duration) / weekly) if weekly else 0
            lengths.append(self._ticks(weeks * week.period if week and weeks else work.duration))
        return self._by_work(lengths)

    def _by_work(self, numbers: Iterable[int]) -> Integers:
        return np.array(list(numbers), np.int64)[self.project.work_of]

    def _ticks(self, time: Number) -> int:
        return max(-LONGEST, min(LONGEST, math.ceil(time / self.tick)))

    def _floats(self, times: Any) -> Integers:
        """Rounded up. A null is -FAR."""
        ticks = np.asarray(times * self.tick.denominator / self.tick.numerator)
        ticks = np.rint(ticks) if self.is_exact else np.ceil(ticks)
        return np.where(np.isfinite(ticks), ticks.clip(-LONGEST, LONGEST), -FAR).astype(np.int64)

    def _take_deadlines(self, penalty: ProjectPenalty) -> bool:
        is_hard = penalty.level is Level.HARD and isinstance(penalty.term, StopCosts)
        limits = deadlines_of(penalty.term.amount, self.grid) if is_hard else None  # type: ignore[union-attr]
        if limits is None:
            return False
        for latest, reading in ((self.latest_start, START), (self.latest_end, END)):
            ticks = np.floor(limits[reading] / float(self.tick)).clip(-FAR, FAR)
            np.minimum(latest, ticks.astype(np.int64), out=latest)
        return True

    def _resources(self) -> Iterator[Shared]:
        for penalty in self.project.penalties:
            for whole in penalty.term.resources if isinstance(penalty.term, Usage) else ():
                kept = self.allowed[whole.entity, whole.value]
                resource = whole._replace(
                    entity=whole.entity[kept],
                    value=whole.value[kept],
                    demand=whole.demand[kept],
                    families=None if whole.families is None else whole.families[kept],
                )
                times = whole.changeovers
                ticks = None if times is None else self._floats(times).clip(FORBIDDEN)
                if resource.demand.sum() > resource.capacity:
                    yield Shared(resource, penalty, ticks)

    def _arcs(self, lags: Lags) -> Iterator[Any]:
        ends = [(lags.first, lags.from_end), (lags.second, lags.to_end)]
        for sign, table in ((1, lags.least), (-1, lags.most)):
            if table is None:
                continue
            arcs = np.zeros(len(lags.first), ARC)
            (arcs["source"], arcs["from_end"]), (arcs["target"], arcs["to_end"]) = ends[::sign]
            arcs["is_lag"], arcs["table"] = sign > 0, -1
            if {*table.classes, *lags.applies.classes} & {Who.A_VALUE, Who.B_VALUE}:
                self._tabulate(arcs, lags, table, sign)
            else:
                nodes = {Who.A: lags.first, Who.B: lags.second}
                arcs["gap"] = self._gaps(lags.applies, table, sign, nodes)
            yield arcs[(arcs["gap"] > -FAR) | (arcs["table"] >= 0)]

    def _gaps(self, applies: Lookup, table: Lookup, sign: int, nodes: dict[Who, Any]) -> Integers:
        return self._floats(np.where(applies.at(nodes) == 1, sign * table.at(nodes), np.nan))

    def _tabulate(self, arcs: Any, lags: Lags, table: Lookup, sign: int) -> None:
        owners = self.grid.owners
        known: dict[tuple[int, ...], int] = {}
        for arc, a, b in zip(arcs, lags.first.tolist(), lags.second.tolist(), strict=True):
            entities = {Who.A: a, Who.B: b}
            axes = (each for x in (table, lags.applies) for each in x.classes.items())
            kind = tuple(own[entities[who]] for who, own in axes if who in entities)
            if kind not in known:
                nodes = entities | {Who.A_VALUE: owners[:, None], Who.B_VALUE: owners}
                gaps = self._gaps(lags.applies, table, sign, nodes)
                gaps = np.broadcast_to(gaps, (self.values, self.values))
                known[kind] = len(self.gaps)
                self.gaps.append(gaps if sign > 0 else gaps.T)
            arc["table"] = known[kind]
            possible = np.ix_(self.allowed[arc["source"]], self.allowed[arc["target"]])
            arc["gap"] = self.gaps[known[kind]][possible].min(initial=LONGEST)


def _tick_of(project: Project) -> tuple[Fraction, bool]:
    """The longest time that divides all others; or a fine one, and False."""
    times = {project.step, *(time for work in project.works for time in work[:2])}
    for calendar in project.calendars:
        times |= {time for interval in (*calendar.closed, *calendar.hours) for time in interval}
        times |= {calendar.monday, calendar.period} if calendar.hours else set()
    tables: list[tuple[Any, int]] = []
    for term in (penalty.term for penalty in project.penalties):
        if isinstance(term, Lags):
            tables += [(x.numbers, x.denominator) for x in (term.least, term.most) if x]
        elif isinstance(term, Usage):
            own = (x.changeovers for x in term.resources)
            tables += [(x, term.denominator) for x in own if x is not None]
    for numbers, denominator in tables:
        wholes = np.rint(numbers[np.isfinite(numbers)] * denominator).astype(np.int64)
        times.add(Fraction(int(np.gcd.reduce(wholes, axis=None)), denominator or 1))
    tick = common_unit(times, LONGEST)
    if tick and all(x for _, x in tables) and tick * _TICKS_IN_A_STEP >= project.step:
        return tick, True
    periods = (x.period for x in project.calendars if x.hours)
    return (common_unit([project.step, *periods], FAR) or Fraction(project.step)) / 1000, False
