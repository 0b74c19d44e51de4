"""What every primitive provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from mcp_shared.contract import Finding
from solver_mcp.expr import Bindings, Element, Vocabulary
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.model import Term
from solver_mcp.primitives.fields import CommonFields, Site

Placement = tuple[Element, Element]
"""An entity and its value."""


class Match(NamedTuple):
    """One occasion on which a rule applies. `amount` is its penalty before the weight."""

    amount: Number
    placements: Sequence[Placement] = ()
    facts: Sequence[str] = ()


class Lowered(NamedTuple):
    """A rule's penalty before the weight: `unit` times `term`, give or take `error`."""

    term: Term
    unit: Fraction = Fraction(1)
    error: Fraction = Fraction(0)
    warnings: Sequence[Finding] = ()


class Rule(ABC):
    """One constraint of a spec. `matches` defines it; `lower` restates it for the engines."""

    name: ClassVar[str]
    guide: ClassVar[str]
    example: ClassVar[dict[str, Any]]
    """A constraint that is valid in the guide's sample spec."""
    Fields: ClassVar[type[CommonFields]]
    levels: ClassVar[Sequence[Level]] = tuple(Level)
    """Those allowed, the default first."""

    def __init__(self, fields: CommonFields, site: Site) -> None:
        self.id = fields.id
        self.path = site.path
        self.data: Vocabulary = site.data
        self.level, self.weight = site.level_and_weight(fields, self.levels)
        self.filter = None if fields.filter is None else site.condition("filter", fields.filter)
        site.check_unused(fields)

    @abstractmethod
    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        """Evaluate the rule directly. Entities that are not placed are skipped."""

    @abstractmethod
    def lower(self) -> Lowered: ...

    def is_broken_for_good(self, placements: Sequence[Placement]) -> bool:
        """Whether it stays broken wherever the other entities go."""
        return any(match.amount > 0 for match in self.matches(placements))

    def why_never_met(self) -> str | None:
        """A proof by counting, made without the model, that every assignment breaks it."""
        return None

    def selects(self, placement: Bindings) -> bool:
        return self.filter is None or self.filter.truth(placement)
