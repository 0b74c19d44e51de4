"""`all_different`: no two entities with the same result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

from solver_mcp.primitives.base import Match, Placement
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.groups import GroupedRule, GroupKey


class AllDifferentFields(CommonFields):
    expr: Text


class AllDifferent(GroupedRule):
    name = "all_different"
    guide = "Each pair of entities with equal `expr` costs 1. Nulls are equal."
    example: ClassVar[dict[str, Any]] = {"expr": "value.id", "filter": "entity.attrs.day == 1"}
    Fields = AllDifferentFields

    def __init__(self, fields: AllDifferentFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = [site.expression("expr", fields.expr)]

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, _, members in self.groups(placements):
            for pair in combinations(members, 2):
                pinned = all(each["id"] in self.data.pins for each, _ in pair)
                yield Match(1, pair, excused=pinned and key not in self._bound_to_clash)

    @cached_property
    def _bound_to_clash(self) -> set[GroupKey]:
        """The groups that two pinned entities could not leave even if they were free."""
        stuck: Counter[GroupKey] = Counter()
        for shares, count in self.options(pinned=True):
            if len(shares) == 1 and (share := shares.pop()):
                stuck[share.group] += count
        return {key for key, count in stuck.items() if count > 1}
