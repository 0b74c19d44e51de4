"""What a task says of time and of the whole plan: timed changes, constraints and preferences."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from mcp_shared.pddl.formulas import Condition, Ground, Literal, Number, Update
from mcp_shared.pddl.source import NOWHERE, Place

OPERATORS = {
    "at end": ("CONDITION",),
    "always": ("CONDITION",),
    "sometime": ("CONDITION",),
    "at-most-once": ("CONDITION",),
    "sometime-after": ("CONDITION", "LATER-CONDITION"),
    "sometime-before": ("CONDITION", "EARLIER-CONDITION"),
    "within": ("TIME", "CONDITION"),
    "always-within": ("TIME", "CONDITION", "LATER-CONDITION"),
    "hold-during": ("TIME", "TIME", "CONDITION"),
    "hold-after": ("TIME", "CONDITION"),
}
"""The modal operators of PDDL 3, and their parts."""


@dataclass(frozen=True)
class TimedChange:
    """A timed initial literal or fluent."""

    time: Number
    change: Literal | Update
    place: Place = field(default=NOWHERE, compare=False, repr=False)

    @property
    def target(self) -> Ground:
        change = self.change
        return (change if isinstance(change, Literal) else change.fluent).ground({})


@dataclass(frozen=True)
class Constraint:
    """A `forall` around a constraint is expanded as it is read."""

    operator: str
    """One of OPERATORS; in an action's preference, "at start", "over all" or "at end"."""
    conditions: tuple[Condition, ...]
    times: tuple[Number, ...] = ()
    place: Place = field(default=NOWHERE, compare=False, repr=False)

    def rewritten(self, change: Callable[[Condition], Condition]) -> Self:
        return replace(self, conditions=tuple(map(change, self.conditions)))


@dataclass(frozen=True)
class Preference:
    """It is violated once if any of its constraints is. Several may share a name."""

    name: str
    constraints: tuple[Constraint, ...]
    place: Place = field(default=NOWHERE, compare=False, repr=False)

    def rewritten(self, change: Callable[[Condition], Condition]) -> Self:
        return replace(self, constraints=tuple(each.rewritten(change) for each in self.constraints))
