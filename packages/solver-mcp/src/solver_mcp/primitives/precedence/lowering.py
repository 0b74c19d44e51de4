"""Waits, for a HARD precedence; else a cost for each pair that is out of order."""

import numpy as np

from solver_mcp.expr import ENTITIES, Expression, Slot
from solver_mcp.levels import Level
from solver_mcp.model import Integers
from solver_mcp.model.formulas import ONE, ZERO, Fact, Lookup, Reading, Untranslatable, Who, apply
from solver_mcp.model.order import PairCosts, Waits
from solver_mcp.model.tabulation import join
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.primitives.precedence import Precedence


@lower_order.register
def _waits(rule: Precedence, translator: Translator) -> Waits | PairCosts:
    applies = apply("&&", *map(translator.truth, rule.tests)) if rule.selects_by_value else ONE
    gap = translator.number(rule.gap) if rule.gap else ZERO
    if rule.level is Level.HARD:
        if not isinstance(applies, Lookup) or not isinstance(gap, Lookup):
            raise Untranslatable("its table of numbers would be too large")
        return Waits(*accepted_pairs(rule), applies, gap, rule.same_value)
    ready = apply("+", Reading(Who.A, Fact.END), gap)
    early = apply("<", Reading(Who.B, Fact.START), ready)
    ahead = apply("<", Reading(Who.B, Fact.INDEX), Reading(Who.A, Fact.INDEX))
    misplaced = apply("if", translator.same_value(), ahead, ONE if rule.same_value else ZERO)
    broken = apply("&&", applies, apply("||", misplaced, early))
    return PairCosts(*accepted_pairs(rule), broken, alone=int(rule.same_value))


def accepted_pairs(rule: Precedence) -> tuple[Integers, Integers]:
    """Those accepted or, where that depends on values, those that may be."""
    count = len(rule.data.entities)
    if test := Expression.required_by(rule.tests, ENTITIES):
        first, second = join(np.arange(count), test)
    else:
        first, second = np.nonzero(~np.eye(count, dtype=bool))
    for test in () if rule.selects_by_value else rule.tests:
        if len(first):
            accepted = test.holds({Slot.A: first, Slot.B: second})
            first, second = first[accepted], second[accepted]
    return first, second
