"""`balance`: even totals across groups."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from solver_mcp.expr.values import text_of
from solver_mcp.levels import Level
from solver_mcp.model import SquaredSums
from solver_mcp.model.formulas import TOTAL, apply
from solver_mcp.model.order import ListCosts
from solver_mcp.model.scaling import TERM_CEILING, largest_size, scale
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Lowered, Match, Placement
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.grouped import GroupBy, GroupedRule, compile_keys, name_of


class BalanceFields(CommonFields):
    group_by: GroupBy
    expr: Text | None = None
    distinct: Text | None = None


class Balance(GroupedRule):
    name = "balance"
    guide = (
        "Each `groupBy` group costs the square of its sum of `expr` (default 1), or of its count "
        "of `distinct` results, so even groups cost least. SOFT by default, never HARD."
    )
    example: ClassVar[dict[str, Any]] = {"groupBy": "value.id", "expr": "entity.attrs.hours"}
    Fields = BalanceFields
    levels = (Level.SOFT, Level.MEDIUM)

    def __init__(self, fields: BalanceFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        if fields.expr is not None:
            self.summand = site.quantity("expr", fields.expr)
        if fields.distinct is not None:
            self.distinct = site.expression("distinct", fields.distinct)
        if self.summand and self.distinct:
            message = "balance takes expr or distinct, not both."
            site.error("conflicting_fields", "distinct", message, "Drop one of them.")

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, total, _ in self.groups(placements):
            yield Match(total * total, facts=[f"count:{text_of(total)}", f"group:{name_of(key)}"])

    def lower(self) -> Lowered:
        members = self.membership()
        entities = len(self.data.entities)
        sizes = np.minimum(np.bincount(members.group), entities)
        ceiling = math.isqrt(TERM_CEILING // max(1, int(sizes @ sizes)))
        amounts, unit, error = scale(members.amounts, ceiling)
        # All totals together are at most `most` in size, and off by at most `drift`.
        most, drift = entities * largest_size(members.amounts), entities * error
        term = SquaredSums(members.with_amounts(amounts))
        return Lowered(term, unit * unit, drift * (2 * most + drift))

    def lower_order(self, translator: Translator) -> ListCosts:
        return self.list_costs(translator, apply("*", TOTAL, TOTAL))
