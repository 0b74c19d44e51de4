"""`forbid`: a condition that no placement may meet."""

from typing import Any, ClassVar

from solver_mcp.expr import Bindings
from solver_mcp.model.formulas import Formula
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.per_entity import ConditionRule


class Forbid(ConditionRule):
    name = "forbid"
    guide = "Each entity for which `when` is true costs 1."
    example: ClassVar[dict[str, Any]] = {"when": "entity.attrs.hours > 4 && value.id == 'old'"}

    def amount(self, placement: Bindings) -> int | None:
        return 1 if self.expression.truth(placement) else None

    def formula(self, translator: Translator) -> Formula:
        return translator.truth(self.expression)
