"""`balance`: even totals across groups."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from solver_mcp.expr.values import text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Match, Placement, Tally
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.groups import GroupBy, GroupedRule, compile_keys, name_of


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
            facts = [f"count:{text_of(total)}", f"group:{name_of(key)}"]
            yield Match(total * total, facts=facts, tally=Tally(key, total))
