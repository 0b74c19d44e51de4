"""The kinds of term. Entities and values are indices, and all arrays hold integers."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from solver_mcp.expr.vector import Spread, combinations_of
from solver_mcp.levels import Level
from solver_mcp.model.order import Order
from solver_mcp.model.project import Project

Integers = NDArray[np.int64]

_T = TypeVar("_T")

UNBOUNDED = 2**60


@dataclass(frozen=True)
class Costs:
    """Entity `e` on value `v` costs `table[e, v]`."""

    table: Integers

    @property
    def is_void(self) -> bool:
        return not self.table.any()


@dataclass(frozen=True)
class Pairs:
    """Pair `p` costs `weight[p] * tables[table[p], value of first[p], value of second[p]]`.

    Weights are above 0. Pairs that never cost are left out, and equal tables are held once.
    """

    first: Integers
    second: Integers
    weight: Integers
    table: Integers
    tables: Integers

    @property
    def is_void(self) -> bool:
        return not len(self.first)

    def among(self, entities: NDArray[np.bool_]) -> "Pairs":
        kept = entities[self.first] & entities[self.second]
        parts = self.first, self.second, self.weight, self.table
        first, second, weight, table = (part[kept] for part in parts)
        return Pairs(first, second, weight, table, self.tables)


@dataclass(frozen=True)
class Groups:
    """Member `m` adds `amount[m]` to `group[m]` while `entity[m]` is on `value[m]`.

    Members are sorted by entity, then value, and no placement is a member twice.
    With `label`, amounts are all alike, and a group counts each of its labels once.
    """

    count: int
    entity: Integers
    value: Integers
    group: Integers
    amount: Integers
    label: Integers | None = None

    @cached_property
    def members(self) -> list[Integers]:
        order = np.argsort(self.group, kind="stable")
        ends = np.cumsum(np.bincount(self.group, minlength=self.count))
        return np.split(order, ends)[:-1]

    @cached_property
    def reach(self) -> tuple[Integers, Integers]:
        """For each group, totals that it cannot fall below and rise above."""
        return -self._most(-self.amount), self._most(self.amount)

    def _most(self, amount: Integers) -> Integers:
        once = self.entity if self.label is None else self.label
        width = int(once.max(initial=0)) + 1
        total = np.zeros(self.count, np.int64)
        if amount.max(initial=0) > 0:
            keys = Spread(once * self.count + self.group, range(width * self.count))
            examples, share_of = combinations_of([keys])
            largest = np.zeros(len(examples), np.int64)
            np.maximum.at(largest, share_of, amount)
            np.add.at(total, self.group[examples], largest)
        return total


@dataclass(frozen=True)
class BoundedSums:
    """Each group costs what its total lacks of `low`, plus what it has over `high`.

    A group with no entity in it costs nothing, unless it is `standing`.
    """

    groups: Groups
    low: Integers
    high: Integers
    standing: NDArray[np.bool_]

    @property
    def is_void(self) -> bool:
        least, most = self.groups.reach
        return bool((self.low <= least).all() and (most <= self.high).all())


@dataclass(frozen=True)
class SquaredSums:
    """Each group costs the square of its total."""

    groups: Groups

    @property
    def is_void(self) -> bool:
        return not self.groups.amount.any()


@dataclass(frozen=True)
class Clashes:
    """Each two entities in one group cost 1, unless both are among its `pinned` ones."""

    groups: Groups
    pinned: Integers

    @property
    def is_void(self) -> bool:
        return bool((self.groups.reach[1] <= 1).all())


@dataclass(frozen=True)
class Openings:
    """Each group that holds anything costs its `cost`. A group lies within one value."""

    groups: Groups
    cost: Integers

    @property
    def is_void(self) -> bool:
        return not self.cost.any()


@dataclass(frozen=True)
class Stretches:
    """Each run of a group's labels, or each gap between runs, costs its length's excess.

    `settled[group, label]` marks the positions that no free entity can change. The excess that
    these make by themselves, `excused` in all, is not counted.
    """

    groups: Groups
    low: Integers
    high: Integers
    gaps: bool
    settled: NDArray[np.bool_]
    excused: int

    @property
    def is_void(self) -> bool:
        longest = self.settled.shape[1] - 2 * self.gaps
        return longest < 1 or bool(((self.low <= 1) & (self.high >= longest)).all())


GroupTerm = BoundedSums | SquaredSums | Clashes | Openings | Stretches
Term = Costs | Pairs | GroupTerm


@dataclass(frozen=True)
class Penalty:
    """A rule's penalty is `unit` times its term, give or take `error` where it was rounded."""

    rule: str
    level: Level
    term: Term
    unit: Fraction
    error: Fraction


@dataclass(frozen=True)
class Model:
    """Give each entity one value, for the least penalty level by level. HARD ones are >= 0.

    Where entities may stay unassigned, the last value stands for none.
    """

    allowed: NDArray[np.bool_]
    """By entity and value. Only pins narrow it."""
    penalties: list[Penalty]
    order: Order | None = None
    """For a SEQUENCE, all that depends on the order within each value."""
    project: Project | None = None
    """For a SCHEDULE, all that depends on the starts."""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    _deriving: threading.RLock = field(default_factory=threading.RLock, init=False, repr=False)

    def derived(self, derive: Callable[["Model"], _T]) -> _T:
        """`derive(self)`, computed once for all threads."""
        if derive not in self._derived:
            with self._deriving:
                if derive not in self._derived:
                    self._derived[derive] = derive(self)
        return cast(_T, self._derived[derive])

    @property
    def entities(self) -> int:
        return int(self.allowed.shape[0])

    @property
    def values(self) -> int:
        return int(self.allowed.shape[1])

    @cached_property
    def lawful(self) -> NDArray[np.bool_]:
        """The allowed placements that break no hard rule by themselves."""
        tables = [x.term.table for x in self.on(Level.HARD) if isinstance(x.term, Costs)]
        return reduce(np.logical_and, (table == 0 for table in tables), self.allowed)

    @cached_property
    def domains(self) -> NDArray[np.bool_]:
        """The lawful placements; and all the allowed ones of an entity that has none."""
        return np.where(self.lawful.any(axis=1, keepdims=True), self.lawful, self.allowed)

    def on(self, level: Level) -> list[Penalty]:
        return [penalty for penalty in self.penalties if penalty.level is level]

    def uses(self, level: Level) -> bool:
        timed = self.order or self.project
        return bool(self.on(level) or (timed and timed.on(level)))

    def error(self, level: Level) -> Fraction:
        return sum((penalty.error for penalty in self.on(level)), Fraction(0))
