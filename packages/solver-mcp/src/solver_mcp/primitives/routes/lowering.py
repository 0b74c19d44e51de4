"""Costs of legs, loads and the latest end."""

from solver_mcp.expr import ENTITIES, VALUES
from solver_mcp.model.formulas import ZERO, Who, apply
from solver_mcp.model.order import Latest, LegCosts, Loads, StopCosts
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.groups.lowering import limits_by_value
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.primitives.routes import Makespan, NullDuration, NullTravel, RunningSum, Travel


@lower_order.register
def _leg_costs(rule: Travel, translator: Translator) -> LegCosts:
    legs = translator.on_legs()
    amount = legs.number(rule.cost) if rule.cost else translator.travel
    if rule.filter and rule.filter.slots & ENTITIES:
        for who, test in ((Who.A, rule.filter), (Who.B, rule.filter.turned())):
            amount = apply("if", apply("||", legs.is_owner(who), legs.truth(test)), amount, ZERO)
    else:
        amount = apply("if", legs.truth(rule.filter), amount, ZERO)
    return LegCosts(apply("if", legs.is_null(translator.travel), ZERO, amount))


@lower_order.register
def _loads(rule: RunningSum, translator: Translator) -> Loads:
    may_hold = rule.filter.may_hold_given(VALUES) if rule.filter else bool
    chosen = [may_hold((None, value)) for value in rule.data.values]
    return Loads(
        translator.truth(rule.filter),
        translator.number(rule.preload) if rule.preload else ZERO,
        translator.number(rule.change),
        *limits_by_value(rule, chosen, translator),
    )


@lower_order.register
def _latest(rule: Makespan, translator: Translator) -> Latest:
    return Latest(translator.truth(rule.filter), rule.of_stops)


@lower_order.register
def _null_duration(rule: NullDuration, translator: Translator) -> StopCosts:
    return StopCosts(translator.is_null(translator.duration))


@lower_order.register
def _null_travel(rule: NullTravel, translator: Translator) -> LegCosts:
    return LegCosts(translator.on_legs().is_null(translator.travel))
