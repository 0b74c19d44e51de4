"""The terms of a SCHEDULE model that depend on time, in the spec's own exact numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from solver_mcp.expr.values import Number
from solver_mcp.expr.vector import Integers
from solver_mcp.levels import Level
from solver_mcp.model.formulas import Floats, Formula, Lookup, is_never_negative
from solver_mcp.model.order import Latest, ListCosts, Opaque, PairCosts, StopCosts

Intervals = Sequence[tuple[Number, Number]]


class WorkingHours(NamedTuple):
    """Open in `hours` after `monday` and after each `period`, or always; but not while `closed`."""

    closed: Intervals
    hours: Intervals
    monday: Number
    period: Number


class Work(NamedTuple):
    duration: Number
    earliest: Number
    calendar: int
    """-1 for none."""
    pauses: bool


@dataclass(frozen=True)
class Releases:
    """Nothing starts before its `earliest`."""


@dataclass(frozen=True)
class Closures:
    """What does not pause keeps out of its closed times."""


@dataclass(frozen=True)
class Lags:
    """Hard. Where one `applies`, B's time less A's is from `least` to `most`, which may be null."""

    first: Integers
    second: Integers
    from_end: bool
    to_end: bool
    applies: Lookup
    least: Lookup
    most: Lookup | None


class Resource(NamedTuple):
    """Member `m` takes `demand[m]` while `entity[m]` is under way on `value[m]`."""

    name: str
    entity: Integers
    value: Integers
    demand: Integers
    capacity: int
    families: Integers | None = None
    """By member, where there are changeovers."""
    changeovers: Floats | None = None
    """From family to family. A null forbids that order."""


@dataclass(frozen=True)
class Usage:
    """Costs `unit` times the load above each resource's capacity, times its length."""

    resources: Sequence[Resource]
    unit: Fraction
    denominator: int = 1
    """That of the changeovers, as a Lookup has one."""


@dataclass(frozen=True)
class GroupCosts:
    """Each selected entity is in a group with those for which `same` holds. A group that is not
    empty costs `amount`, which reads the TOTAL of its summands, and the value of a member."""

    selected: Formula
    summand: Formula
    same: Formula
    amount: Formula


CostTerm = StopCosts | PairCosts | ListCosts | GroupCosts | Latest
ProjectTerm = CostTerm | Releases | Closures | Lags | Usage | Opaque


def is_makespan(term: ProjectTerm) -> bool:
    """Of all entities."""
    selected = term.selected if isinstance(term, Latest) else None
    return isinstance(selected, Lookup) and selected.is_always(1)


@dataclass(frozen=True)
class ProjectPenalty:
    """A HARD rule may have several."""

    rule: str
    level: Level
    term: ProjectTerm
    weight: Fraction

    @property
    def is_never_negative(self) -> bool:
        amount = getattr(self.term, "amount", None)
        known = not isinstance(self.term, Opaque) and (not amount or is_never_negative(amount))
        return known or self.level is Level.HARD


@dataclass(frozen=True)
class Project:
    """A choice holds each entity's value, and then each one's start in steps."""

    works: Sequence[Work]
    work_of: Integers
    """By entity and value."""
    calendars: Sequence[WorkingHours]
    step: Number
    first_step: int
    """No start is chosen before it."""
    penalties: list[ProjectPenalty]
    frozen: Mapping[int, Number] = field(default_factory=dict)
    """The start of each entity that has begun. It is pinned, and its work has no calendar."""

    @property
    def values(self) -> int:
        return int(self.work_of.shape[1])

    def on(self, level: Level) -> list[ProjectPenalty]:
        return [penalty for penalty in self.penalties if penalty.level is level]

    def has(self, kind: type) -> bool:
        return any(isinstance(penalty.term, kind) for penalty in self.penalties)

    def is_never_negative(self, level: Level) -> bool:
        """False where that is not plain to see."""
        from_zero = self.first_step >= 0 and min(self.frozen.values(), default=0) >= 0
        return all(from_zero and penalty.is_never_negative for penalty in self.on(level))
