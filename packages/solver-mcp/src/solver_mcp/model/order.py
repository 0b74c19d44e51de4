"""The terms of a SEQUENCE model that depend on order or time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.expr.vector import Integers, Spread, combinations_of
from solver_mcp.levels import Level
from solver_mcp.model.formulas import Formula, Lookup, is_never_negative, leaves_of
from solver_mcp.model.structures import RELOAD, Lists

SKIPPED = -1


class Gap(NamedTuple):
    """By placement: a start that falls strictly between these is put off to the second."""

    begins: Lookup
    ends: Lookup


class Break(NamedTuple):
    """By value. One of no duration is none."""

    duration: Lookup
    opens: Lookup
    closes: Lookup


class Reloading(NamedTuple):
    duration: Lookup
    """By value and the first stop of the trip that it precedes."""
    release: Lookup


class Begun(NamedTuple):
    """What a list must begin with. The formulas give these their times, and a term says so."""

    visits: list[int]
    """With RELOAD between trips."""
    steps: int
    """How many of its legs, reloads and stops' work have begun."""
    is_over: bool
    """Whether nothing can follow."""

    @property
    def stops(self) -> list[int]:
        return [each for each in self.visits if each != RELOAD]


@dataclass(frozen=True)
class Timing:
    """Where the spec gives null, these give 0; a hard term forbids those placements and legs."""

    travel: Formula
    start: Lookup
    duration: Formula
    earliest: Formula
    closed: bool
    gaps: tuple[Gap, ...] = ()
    """Between an entity's windows. `earliest` allows for the first."""
    latest_start: Lookup | None = None
    closes: Lookup | None = None
    """With `latest_start`: the end of each entity's last window, which may be infinite."""
    reloading: Reloading | None = None
    breaks: tuple[Break, ...] = ()
    frozen: list[Begun] | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the first five fields say all."""
        return not (self.gaps or self.latest_start or self.reloading or self.breaks)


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
    per_trip: bool = False
    """Whether it is each trip that costs, rather than each list."""
    high: Lookup | None = None
    """Given where `amount` is no more than the total's excess over this."""


@dataclass(frozen=True)
class Loads:
    """The excess of a trip's load at departure and after each selected stop, if there is one."""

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
class Meetings:
    """Hard: each pair starts together on two values, or is left out. Pairs form whole groups."""

    first: Integers
    second: Integers


@dataclass(frozen=True)
class DueBreaks:
    """Hard: each of the timing's breaks is taken in time, or waived."""


@dataclass(frozen=True)
class Latest:
    """The latest end of the selected stops or lists; 0 if there is none, or it is earlier."""

    selected: Formula
    of_stops: bool


@dataclass(frozen=True)
class Opaque:
    """Only the direct evaluator can compute it."""

    reason: str


OrderTerm = (
    StopCosts
    | LegCosts
    | PairCosts
    | ListCosts
    | Loads
    | Waits
    | Meetings
    | DueBreaks
    | Latest
    | Opaque
)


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

    @property
    def is_plain(self) -> bool:
        """Whether each entity starts after its leg, `earliest` and precedences, and no later."""
        meets = any(isinstance(penalty.term, Meetings) for penalty in self.penalties)
        return not meets and (isinstance(self.timing, Opaque) or self.timing.is_plain)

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
    def within(held: object) -> list[Formula]:
        if isinstance(held, tuple):
            return [formula for each in held for formula in within(each)]
        return [held] if isinstance(held, Formula) else []

    return within(tuple(getattr(part, each.name) for each in fields(part)))


def as_choice(lists: Sequence[Sequence[int]], entities: int) -> list[int]:
    """Each entity's value, plus its place times one more than the number of values.

    So an assignment is a choice too, with its lists in the order of the entities.
    """
    choice, base = [len(lists)] * entities, len(lists) + 1
    for value, stops in enumerate(lists):
        for place, entity in enumerate(stops):
            choice[entity] = value + place * base
    return choice


def as_pauses(
    timing: Timing, entities: int, reloads: Iterable[int], places: Iterable[Iterable[int]]
) -> list[int]:
    """What follows the entities' codes in a choice.

    `reloads` are the entities that begin a trip other than the first. `places` are by break and
    value: the step that it precedes, or SKIPPED. The steps are the legs, the work and the reloads.
    """
    flags = [0] * (entities if timing.reloading else 0)
    for entity in reloads:
        flags[entity] = 1
    return [*flags, *(place - SKIPPED + 1 for row in places for place in row)]


def as_lists(choice: Sequence[int], values: int) -> Lists:
    """`choice` must end with the entities' codes."""
    lists: Lists = [[] for _ in range(values + 1)]
    for entity in np.argsort(choice, kind="stable").tolist():
        lists[choice[entity] % (values + 1)].append(entity)
    return lists[:values]
