"""`require`: a condition that every placement must meet."""

from typing import Any, ClassVar

from solver_mcp.expr import Bindings
from solver_mcp.model.formulas import Formula, apply
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.per_entity import ConditionRule


class Require(ConditionRule):
    name = "require"
    guide = "`when` must be true for each entity on its value. Each one that fails costs 1."
    example: ClassVar[dict[str, Any]] = {"when": "entity.attrs.tool in value.attrs.tools"}

    def amount(self, placement: Bindings) -> int | None:
        return None if self.expression.truth(placement) else 1

    def formula(self, translator: Translator) -> Formula:
        return apply("!", translator.truth(self.expression))
