"""The kinds of term. Entities and values are indices, and all arrays hold integers."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solver_mcp.levels import Level

Integers = NDArray[np.int64]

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
    """Pair `p` costs `tables[table[p], value of first[p], value of second[p]]`.

    Pairs that never cost anything are left out, and equal tables are held once.
    """

    first: Integers
    second: Integers
    table: Integers
    tables: Integers

    @property
    def is_void(self) -> bool:
        return not len(self.first)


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
        shares, share_of = np.unique(self.group * width + once, return_inverse=True)
        largest, total = np.zeros(len(shares), np.int64), np.zeros(self.count, np.int64)
        np.maximum.at(largest, share_of, amount)
        np.add.at(total, shares // width, largest)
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
    """Each two entities in one group cost 1."""

    groups: Groups

    @property
    def is_void(self) -> bool:
        return bool((self.groups.reach[1] <= 1).all())


Term = Costs | Pairs | BoundedSums | SquaredSums | Clashes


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
    """Give each entity one value, for the least penalty level by level. HARD ones are >= 0."""

    entities: int
    values: int
    penalties: list[Penalty]

    def on(self, level: Level) -> list[Penalty]:
        return [penalty for penalty in self.penalties if penalty.level is level]

    def error(self, level: Level) -> Fraction:
        return sum((penalty.error for penalty in self.on(level)), Fraction(0))
