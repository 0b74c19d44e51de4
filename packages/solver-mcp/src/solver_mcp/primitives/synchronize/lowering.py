"""Meetings, for a HARD synchronize; else a cost for each pair that does not start together."""

from itertools import combinations

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.formulas import Fact, Reading, Who, apply
from solver_mcp.model.order import Meetings, PairCosts
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.primitives.synchronize import Synchronize


@lower_order.register
def _meetings(rule: Synchronize, translator: Translator) -> Meetings | PairCosts:
    pairs = [pair for members in rule.groups for pair in combinations(members, 2)]
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    if rule.level is Level.HARD:
        return Meetings(first, second)
    together = apply("==", Reading(Who.A, Fact.START), Reading(Who.B, Fact.START))
    broken = apply("||", translator.same_value(), apply("!", together))
    return PairCosts(first, second, broken, alone=1)
