"""`group_sum`: bounds on each group's total."""

from typing import Any, ClassVar

from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.grouped import GroupBy, compile_keys
from solver_mcp.primitives.ranges import BoundFields


class GroupSumFields(BoundFields):
    group_by: GroupBy
    sum_expr: Text


class GroupSum(BoundedRule):
    name = "group_sum"
    guide = "Each `groupBy` group costs what its sum of `sumExpr` is under `min` or over `max`."
    example: ClassVar[dict[str, Any]] = {
        "groupBy": "value.id",
        "sumExpr": "entity.attrs.hours",
        "max": "value.attrs.capacity",
    }
    Fields = GroupSumFields

    def __init__(self, fields: GroupSumFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        self.all_combinations = isinstance(fields.group_by, list)
        self.summand = site.quantity("sumExpr", fields.sum_expr)
