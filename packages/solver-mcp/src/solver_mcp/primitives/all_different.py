"""`all_different`: no two entities with the same result."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from solver_mcp.model import Clashes
from solver_mcp.model.formulas import apply
from solver_mcp.model.order import PairCosts
from solver_mcp.model.translation import Translator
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
                yield Match(1, pair, excused=all(each["id"] in self.data.pins for each, _ in pair))

    def lower(self) -> Lowered:
        members = self.membership()
        pinned = np.array([self.pinned_totals.get(key, 0) for key in members.keys], np.int64)
        return Lowered(Clashes(members.with_amounts(np.array(members.amounts, np.int64)), pinned))

    def lower_order(self, translator: Translator) -> PairCosts:
        both = [self.filter, self.filter and self.filter.turned()]
        same = translator.truth(self.keys[0].equal_to(self.keys[0].turned()))
        first, second = np.triu_indices(len(self.data.entities), 1)
        return PairCosts(first, second, apply("&&", *map(translator.truth, both), same))

    def why_never_met(self) -> str | None:
        bound = [(shares, count) for shares, count in self.options() if all(shares)]
        entities = sum(count for _, count in bound)
        entities -= sum(int(count) - 1 for count in self.pinned_totals.values())
        results = {share.group for shares, _ in bound for share in shares if share}
        if entities > len(results):
            return f"{entities} entities must differ, with {len(results)} possible result(s)"
        return None
