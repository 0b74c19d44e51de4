"""`objective`: a cost or a reward for each placement."""

from typing import Any, ClassVar

from mcp_shared.contract import did_you_mean
from solver_mcp.expr import Bindings
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.model.formulas import Formula, apply, constant
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.per_entity import PerEntityRule

_SIGNS = {"minimize": 1, "minimise": 1, "min": 1, "maximize": -1, "maximise": -1, "max": -1}


class ObjectiveFields(CommonFields):
    expr: Text
    direction: str | None = None
    goal: str | None = None


class Objective(PerEntityRule):
    name = "objective"
    guide = (
        "Each entity costs `expr`, or earns it with `direction` `maximize` (default `minimize`). "
        "SOFT by default, never HARD."
    )
    example: ClassVar[dict[str, Any]] = {"expr": "entity.attrs.hours * tables.rate[value.id]"}
    Fields = ObjectiveFields
    levels = (Level.SOFT, Level.MEDIUM)
    excuses_pins = False

    def __init__(self, fields: ObjectiveFields, site: Site) -> None:
        super().__init__(fields, site)
        self.expression = site.quantity("expr", fields.expr)
        self.reads = [self.expression]
        given = {"direction": fields.direction, "goal": fields.goal}
        signs = {_sign(key, word, site) for key, word in given.items() if word is not None}
        if len(signs) > 1:
            site.error("invalid_direction", "goal", "goal contradicts direction.", "Drop goal.")
        self._sign = signs.pop() if signs else 1

    def amount(self, placement: Bindings) -> Number:
        return self._sign * self.expression.number(placement)

    def formula(self, translator: Translator) -> Formula:
        amount = translator.number(self.expression)
        return amount if self._sign > 0 else apply("*", constant(-1), amount)


def _sign(key: str, word: str, site: Site) -> int:
    if (sign := _SIGNS.get(word.strip().lower())) is None:
        hint = did_you_mean(word, ["minimize", "maximize"]) or "Use minimize or maximize."
        site.error("invalid_direction", key, f'"{word}" is not a direction.', hint)
    return sign or 1
