"""A term less what `freezeUntil` has put past mending."""

from dataclasses import replace

import numpy as np

from solver_mcp.model.formulas import ZERO, apply
from solver_mcp.model.order import (
    DueBreaks,
    Meetings,
    Opaque,
    OrderTerm,
    PairCosts,
    StopCosts,
    Waits,
)
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Rule
from solver_mcp.spec.problem import Problem


def after_the_past(
    rule: Rule, term: OrderTerm, problem: Problem, translator: Translator
) -> OrderTerm:
    assert problem.clock
    excused = problem.excused.get(rule.id, set())
    if not excused or isinstance(term, DueBreaks):
        return term
    pins, index = problem.data.pins, problem.entity_index
    named = {f"entity:{name}->{value['id']}": index[name] for name, value in pins.items()}
    parties = {frozenset(named[x] for x in involved if x in named) for involved in excused}
    if isinstance(term, StopCosts):
        is_excused = translator.by_entity([int(frozenset([x]) in parties) for x in index.values()])
        return StopCosts(apply("if", is_excused, ZERO, term.amount))
    if isinstance(term, PairCosts | Waits | Meetings):
        pairs = zip(term.first.tolist(), term.second.tolist(), strict=True)
        kept = np.array([frozenset(pair) not in parties for pair in pairs], bool)
        return replace(term, first=term.first[kept], second=term.second[kept])
    return Opaque("what has begun already breaks it")
