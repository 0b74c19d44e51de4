"""`unassigned`: a cost for each entity that gets no value."""

from typing import Any, ClassVar

from solver_mcp.expr import Bindings
from solver_mcp.levels import Level
from solver_mcp.primitives.absence import AbsenceRule
from solver_mcp.primitives.fields import AmountFields


class Unassigned(AbsenceRule):
    name = "unassigned"
    guide = (
        "With `allowUnassigned`, each entity without a value costs `amount` (default 1). It and "
        "`filter` read `entity` only. MEDIUM by default."
    )
    example: ClassVar[dict[str, Any]] = {"amount": "entity.attrs.hours"}
    Fields = AmountFields
    levels = (Level.MEDIUM, Level.HARD, Level.SOFT)

    def amount(self, placement: Bindings) -> None:
        return None
