"""`all_different`: no two entities with the same result."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from solver_mcp.model import Clashes
from solver_mcp.primitives.base import Lowered, Match, Placement
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.grouped import GroupedRule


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
        for _, _, members in self.groups(placements):
            for pair in combinations(members, 2):
                yield Match(1, pair)

    def lower(self) -> Lowered:
        members = self.membership()
        return Lowered(Clashes(members.with_amounts(np.array(members.amounts, np.int64))))

    def why_never_met(self) -> str | None:
        bound = [row for row in self.options() if all(row)]
        results = {share.group for row in bound for share in row if share}
        if len(bound) > len(results):
            return f"{len(bound)} entities must differ, with {len(results)} possible result(s)"
        return None
