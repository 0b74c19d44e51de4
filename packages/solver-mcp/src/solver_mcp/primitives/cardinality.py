"""`cardinality`: bounds on how many entities each value holds."""

from typing import Any, ClassVar

from solver_mcp.expr import Known, Scope
from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.ranges import BoundFields


class CardinalityFields(BoundFields):
    value_filter: Text | None = None


class Cardinality(BoundedRule):
    name = "cardinality"
    guide = (
        "Each value, used or not, costs what its count of entities is under `min` or over `max`. "
        "`valueFilter` (over `value`) chooses the values."
    )
    example: ClassVar[dict[str, Any]] = {"min": 1, "max": 3}
    Fields = CardinalityFields

    def __init__(self, fields: CardinalityFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = [site.expression("type", "value.id")]
        if fields.value_filter is not None:
            self.value_filter = site.knowing(Known.DATA).condition(
                "valueFilter", fields.value_filter, Scope.VALUE
            )
