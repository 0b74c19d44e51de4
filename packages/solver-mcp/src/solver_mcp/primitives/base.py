"""What every primitive provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import Bindings, Element, Expression, Scope, Vocabulary
from solver_mcp.expr.values import Number, text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.fields import CommonFields, Site

Placement = tuple[Element, Element]
"""An entity and its value."""

ALONE = "without its partner"
"""The fact of a match that placing another entity would mend."""


class Tally(NamedTuple):
    """What a rule counted in one group, or in a stretch of its positions."""

    group: tuple[Hashable, ...]
    total: Number
    low: Number | None = None
    high: Number | None = None
    stretch: range | None = None


class Match(NamedTuple):
    """One occasion on which a rule applies. `amount` is its penalty before the weight."""

    amount: Number
    placements: Sequence[Placement] = ()
    facts: Sequence[str] = ()
    excused: bool = False
    """Whether only pinned entities could mend it, so that it is not scored."""
    tally: Tally | None = None

    @property
    def involved(self) -> list[str]:
        placed = [f"entity:{x['id']}->{text_of(value['id'])}" for x, value in self.placements]
        return sorted([*placed, *self.facts])


class Load(NamedTuple):
    group: str
    total: Number
    low: Number | None
    high: Number | None
    key: tuple[Hashable, ...] = ()
    """The group's parts, unless its name is in words already."""


class Rule(ABC):
    """One constraint of a spec. `matches` defines it; its folder's `lowering` restates it."""

    name: ClassVar[str]
    guide: ClassVar[str]
    example: ClassVar[dict[str, Any]]
    """A constraint that is valid in the guide's sample spec."""
    Fields: ClassVar[type[CommonFields]]
    levels: ClassVar[Sequence[Level]] = tuple(Level)
    """Those allowed, the default first."""
    filter_scope: ClassVar[Scope] = Scope.PLACEMENT
    needs_sequence: ClassVar[bool] = False
    needs_schedule: ClassVar[bool] = False
    excuses_pins = False
    """Whether a match is not scored if only entities that cannot move have a part in it."""
    is_implicit: ClassVar[bool] = False
    """Whether it is no constraint of the spec, and so is shown only where it is broken."""

    def __init__(self, fields: CommonFields, site: Site) -> None:
        self.id = fields.id
        self.fields = fields
        self.path = site.path
        self._site = site
        self.level, self.weight = site.level_and_weight(fields, self.levels)
        self.filter = None
        if fields.filter is not None:
            self.filter = site.condition("filter", fields.filter, self.filter_scope)
        site.check_unused(fields)

    @cached_property
    def is_ordered(self) -> bool:
        """Whether it depends on order or time. If so, `lower_order` lowers it, not `lower`."""
        is_timed = self.needs_sequence or self.needs_schedule
        return is_timed or any(each.is_ordered for each in self.expressions)

    @property
    def expressions(self) -> Sequence[Expression]:
        return self._site.compiled

    @cached_property
    def data(self) -> Vocabulary:
        """A pin keeps no entity from moving within its list, so it excuses no ordered rule."""
        return self._site.data.without_pins if self.is_ordered else self._site.data

    @cached_property
    def only_reads(self) -> dict[str, None] | None:
        """If `matches` ignores all entities but some: their ids."""
        return None

    @cached_property
    def pinned(self) -> Sequence[Placement]:
        """The pinned placements that it may read."""
        data, own = self.data, self.only_reads
        return data.pinned if own is None else [x for x in data.pinned if x[0]["id"] in own]

    def with_fields(self, fields: CommonFields) -> "Rule":
        return type(self)(fields, Site(self.id, self.path, self._site.data))

    def on(self, data: Vocabulary) -> "Rule":
        return type(self)(self.fields, Site(self.id, self.path, data))

    @abstractmethod
    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        """Evaluate the rule directly. Entities that are not placed are skipped."""

    def placements_in(
        self, matches: Sequence[Match], placements: Sequence[Placement]
    ) -> list[Placement]:
        """The placements that have a part in these matches, for a picture."""
        return [each for match in matches for each in match.placements]

    def in_words(self, match: Match) -> str:
        """What happens in the match, as a clause with the spec's own names."""
        placed = " and ".join(
            f"{x['id']} is unassigned" if value["id"] is None else self._placed(x, value)
            for x, value in match.placements
        )
        facts = ", ".join(fact.replace(":", " ", 1).replace("->", " to ") for fact in match.facts)
        return f"{placed} ({facts})" if placed and facts else placed or facts

    def _placed(self, entity: Element, value: Element) -> str:
        start, end = (getattr(entity, name, None) for name in ("start", "end"))
        is_timed = self.is_ordered and start is not None and (start or end)
        when = f" from {text_of(start)} to {text_of(end)}" if is_timed else ""
        return f"{entity['id']} is on {value['id']}{when}"

    def cost_of_adding(self, placements: Sequence[Placement]) -> Callable[[Placement], Number]:
        """For a rule that reads no order: how much one more placement adds to its penalty."""
        before = self.total(placements)
        return lambda placement: self.total([*placements, placement]) - before

    def total(self, placements: Sequence[Placement]) -> Number:
        return sum(match.amount for match in self.matches(placements) if not match.excused)

    def loads(self, placements: Sequence[Placement]) -> Iterator[Load]:
        """What the rule keeps within bounds, whether or not it is, for a picture."""
        yield from ()

    def is_broken(self, placements: Sequence[Placement]) -> bool:
        return any(match.amount > 0 and not match.excused for match in self.matches(placements))

    @property
    def may_be_mended(self) -> bool:
        """Whether placing one more entity can ever lower its penalty."""
        return False

    def is_broken_for_good(self, placements: Sequence[Placement]) -> bool:
        """Whether it stays broken wherever the other entities go."""
        return not self.may_be_mended and self.is_broken(placements)

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        """For an ordered rule: whether it stays broken whatever is appended to the lists."""
        return False

    def cost_if_unassigned(self, entity: Element) -> Number:
        """The penalty for leaving the entity unassigned."""
        return 0

    def selects(self, placement: Bindings) -> bool:
        return self.filter is None or self.filter.truth(placement)

    def charge(self, amount: Expression | None, bound: Bindings) -> Number:
        """The result of an `amount` field."""
        size = amount.number(bound) if amount else 1
        if amount and size < 0 and self.level is Level.HARD:
            problem = f"a HARD amount cannot be negative, and this is {text_of(size)}"
            raise amount.failure(problem, bound, "Write max(0, ...), or make the rule SOFT.")
        return size

    def refusal(self, code: str, problem: str, hint: str) -> InvalidInput:
        message = f'Rule "{self.id}" {problem}.'
        return InvalidInput(Finding.error(code, message, hint, path=self.path))
