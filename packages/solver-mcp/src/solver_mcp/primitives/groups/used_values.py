"""`used_values`: a cost for each value that holds anything."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from solver_mcp.expr import Element, Scope
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Match, Placement, Tally
from solver_mcp.primitives.fields import AmountFields, Site
from solver_mcp.primitives.groups import GroupedRule, name_of


class UsedValues(GroupedRule):
    name = "used_values"
    guide = (
        "Each value that holds an entity costs `amount` (default 1, over `value`): bins, colours, "
        "sites. SOFT by default."
    )
    example: ClassVar[dict[str, Any]] = {"amount": "value.attrs.capacity"}
    Fields = AmountFields
    levels = (Level.SOFT, Level.MEDIUM, Level.HARD)

    def __init__(self, fields: AmountFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = [site.expression("type", "value.id")]
        self.amount = site.amount(fields, Scope.VALUE)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, count, members in self.groups(placements):
            if amount := self.charge(self.amount, (None, members[0][1])):
                facts = [f"count:{count}", f"group:{name_of(key)}"]
                yield Match(amount, (), facts, self._is_excused(members), Tally(key, count))

    def _is_excused(self, members: Sequence[Placement]) -> bool:
        """Below HARD this is a plain cost, which pinned entities incur like any others."""
        pinned = [entity for entity, _ in members if entity["id"] in self.data.pins]
        return self.level is Level.HARD and bool(pinned) and all(map(self._may_be_free, pinned))

    def _may_be_free(self, entity: Element) -> bool:
        return self.data.allow_unassigned or any(
            not self.selects((entity, value)) or not self.charge(self.amount, (None, value))
            for value in self.data.values
        )
