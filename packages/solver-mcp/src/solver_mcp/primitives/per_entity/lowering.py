"""A table of costs by entity and value, or a formula for each stop."""

import numpy as np

from solver_mcp.model import Costs
from solver_mcp.model.formulas import ZERO, Formula, apply, constant
from solver_mcp.model.order import StopCosts
from solver_mcp.model.scaling import TERM_CEILING, scale
from solver_mcp.model.tabulation import tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.lowering import Lowered, lower, lower_order
from solver_mcp.primitives.per_entity import (
    ConditionRule,
    Forbid,
    Objective,
    PerEntityRule,
    Require,
)


@lower.register
def _costs(rule: PerEntityRule) -> Lowered:
    data = rule.data
    table = tabulate_placements(data, [rule.filter, *rule.reads], rule.cost)
    cells, codes = table.cells, table.spread()
    if data.allow_unassigned:
        codes = np.c_[codes, len(cells) + np.arange(len(codes))]
        cells = [*cells, *map(rule.cost_if_unassigned, data.entities)]
    integers, unit, error = scale(cells, TERM_CEILING // codes.size)
    costs, never_met = integers[codes], None
    always_costs = np.asarray(np.array([cell > 0 for cell in cells])[codes].all(axis=1))
    if rule.excuses_pins:
        costs[(data.pin_index >= 0) & ~always_costs] = 0
    if isinstance(rule, ConditionRule) and always_costs.any():
        name = data.entities[int(always_costs.argmax())]["id"]
        never_met = f'entity "{name}" breaks it on every value'
    return Lowered(Costs(costs), unit, error * len(codes), never_met=never_met)


@lower_order.register
def _require(rule: Require, translator: Translator) -> StopCosts:
    return _stop_costs(rule, translator, apply("!", translator.truth(rule.expression)))


@lower_order.register
def _forbid(rule: Forbid, translator: Translator) -> StopCosts:
    return _stop_costs(rule, translator, translator.truth(rule.expression))


@lower_order.register
def _objective(rule: Objective, translator: Translator) -> StopCosts:
    amount = translator.number(rule.expression)
    signed = amount if rule.sign > 0 else apply("*", constant(-1), amount)
    return _stop_costs(rule, translator, signed)


def _stop_costs(rule: PerEntityRule, translator: Translator, amount: Formula) -> StopCosts:
    return StopCosts(apply("if", translator.truth(rule.filter), amount, ZERO))
