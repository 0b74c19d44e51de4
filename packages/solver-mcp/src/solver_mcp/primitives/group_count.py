"""`group_count`: bounds on how many entities each group holds."""

from typing import Any, ClassVar

from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.grouped import GroupBy, compile_keys
from solver_mcp.primitives.ranges import BoundFields


class GroupCountFields(BoundFields):
    group_by: GroupBy
    distinct: Text | None = None


class GroupCount(BoundedRule):
    name = "group_count"
    guide = (
        "Each `groupBy` group costs what its count of entities is under `min` or over `max`. "
        "With `distinct`, the different results of that expression are counted instead."
    )
    example: ClassVar[dict[str, Any]] = {"groupBy": ["value.id", "entity.attrs.day"], "max": 1}
    Fields = GroupCountFields

    def __init__(self, fields: GroupCountFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        self.all_combinations = isinstance(fields.group_by, list)
        if fields.distinct is not None:
            self.distinct = site.expression("distinct", fields.distinct)
