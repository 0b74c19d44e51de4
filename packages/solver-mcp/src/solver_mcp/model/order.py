"""The terms of a SEQUENCE model that depend on order or time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from solver_mcp.expr.vector import Integers, Spread, combinations_of
from solver_mcp.levels import Level
from solver_mcp.model.formulas import Formula, Lookup, is_never_negative, leaves_of
from solver_mcp.model.structures import Lists


@dataclass(frozen=True)
class Timing:
    """Where the spec gives null, these give 0; a hard term forbids those placements and legs."""

    travel: Formula
    start: Lookup
    duration: Formula
    earliest: Formula
    closed: bool


@dataclass(frozen=True)
class StopCosts:
    """Each placed entity A costs `amount`."""

    amount: Formula


@dataclass(frozen=True)
class LegCosts:
    """Each leg from A to B costs `amount`. Either may be the owner, A_VALUE."""

    amount: Formula


@dataclass(frozen=True)
class PairCosts:
    """Each pair costs `amount` if both are placed, and `alone` if only one is."""

    first: Integers
    second: Integers
    amount: Formula
    alone: int = 0


@dataclass(frozen=True)
class ListCosts:
    """Each list costs `amount`, which may read the COUNT and TOTAL of its selected stops."""

    selected: Formula
    summand: Formula
    amount: Formula


@dataclass(frozen=True)
class Loads:
    """The excess of the load at departure and after each selected stop, if there is one."""

    selected: Formula
    preload: Formula
    change: Formula
    low: Lookup | None
    high: Lookup | None


@dataclass(frozen=True)
class Waits:
    """Hard precedences: where one `applies`, B waits until `gap` after A ends."""

    first: Integers
    second: Integers
    applies: Lookup
    gap: Lookup
    same_value: bool


@dataclass(frozen=True)
class Latest:
    """The latest end of the selected stops or lists; 0 if there is none, or it is earlier."""

    selected: Formula
    of_stops: bool


@dataclass(frozen=True)
class Opaque:
    """Only the direct evaluator can compute it."""

    reason: str


OrderTerm = StopCosts | LegCosts | PairCosts | ListCosts | Loads | Waits | Latest | Opaque


@dataclass(frozen=True)
class OrderPenalty:
    rule: str
    level: Level
    term: OrderTerm
    weight: Fraction

    @property
    def is_never_negative(self) -> bool:
        amount = getattr(self.term, "amount", None)
        known = not isinstance(self.term, Opaque) and (not amount or is_never_negative(amount))
        return known or self.level is Level.HARD


@dataclass(frozen=True)
class Order:
    entities: int
    values: int
    timing: Timing | Opaque
    penalties: list[OrderPenalty]

    def on(self, level: Level) -> list[OrderPenalty]:
        return [penalty for penalty in self.penalties if penalty.level is level]

    def is_never_negative(self, level: Level) -> bool:
        """False where that is not plain to see."""
        timing = self.timing
        from_zero = isinstance(timing, Timing) and is_never_negative(timing.start)
        return all(from_zero and penalty.is_never_negative for penalty in self.on(level))

    @property
    def opaque(self) -> tuple[str, str] | None:
        """The first part that no compiled engine can take, and why."""
        parts = [("sequence", self.timing), *((x.rule, x.term) for x in self.penalties)]
        return next(((name, x.reason) for name, x in parts if isinstance(x, Opaque)), None)

    def formulas(self) -> Iterator[Formula]:
        for part in (self.timing, *(penalty.term for penalty in self.penalties)):
            yield from formulas_of(part)

    @cached_property
    def value_kinds(self) -> Integers:
        """Equal for values that no formula tells apart."""
        tables = (x for each in self.formulas() for x in leaves_of(each) if isinstance(x, Lookup))
        owners = slice(self.entities, self.entities + self.values)
        parts = (own[owners] + 1 for table in tables for own in table.classes.values())
        return combinations_of((Spread(x, range(x.max() + 1)) for x in parts), (self.values,))[1]


def formulas_of(part: Any) -> list[Formula]:
    held = (getattr(part, each.name) for each in fields(part))
    return [each for each in held if isinstance(each, Formula)]


def as_choice(lists: Sequence[Sequence[int]], entities: int) -> list[int]:
    """Each entity's value, plus its place times one more than the number of values.

    So an assignment is a choice too, with its lists in the order of the entities.
    """
    choice, base = [len(lists)] * entities, len(lists) + 1
    for value, stops in enumerate(lists):
        for place, entity in enumerate(stops):
            choice[entity] = value + place * base
    return choice


def as_lists(choice: Sequence[int], values: int) -> Lists:
    lists: Lists = [[] for _ in range(values + 1)]
    for entity in np.argsort(choice, kind="stable").tolist():
        lists[choice[entity] % (values + 1)].append(entity)
    return lists[:values]
