"""`changed`: a cost for each entity that leaves its earlier value."""

from typing import Any, ClassVar

from pydantic import Field

from solver_mcp.expr import Bindings, Kind, Known, Scope
from solver_mcp.expr.values import Number, text_of_key
from solver_mcp.levels import Level
from solver_mcp.primitives.absence import AbsenceRule
from solver_mcp.primitives.fields import AmountFields, Site, Text


class ChangedFields(AmountFields):
    earlier: Text = Field(alias="from")


class Changed(AbsenceRule):
    name = "changed"
    guide = (
        "Each entity whose value's id is not `from`, or that has no value, costs `amount` (default "
        "1): re-planning with few changes. These and `filter` read `entity` only. SOFT by "
        "default."
    )
    example: ClassVar[dict[str, Any]] = {"from": "tables.before[entity.id]"}
    Fields = ChangedFields
    levels = (Level.SOFT, Level.MEDIUM, Level.HARD)

    def __init__(self, fields: ChangedFields, site: Site) -> None:
        super().__init__(fields, site)
        wanted = Kind.TEXT | Kind.NUMBER | Kind.NULL
        self._earlier = site.knowing(Known.DATA).expression(
            "from", fields.earlier, wanted, Scope.ENTITY
        )
        self.reads = [self._earlier, self.price, site.expression("type", "value.id")]

    def amount(self, placement: Bindings) -> Number | None:
        earlier = self._earlier.key(placement)
        if earlier is not None and text_of_key(earlier) == placement[1]["id"]:
            return None
        return self.charge(self.price, placement) or None
