"""Lowering what depends on order and time, and having the evaluator meet where it may fail."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mcp_shared.contract import Finding
from solver_mcp.grounding.excuses import after_the_past
from solver_mcp.grounding.timing import lower_timing
from solver_mcp.grounding.waiting import waiting_findings
from solver_mcp.model.formulas import MAX_CELLS, ZERO, Formula, Lookup, Untranslatable
from solver_mcp.model.grids import Grid, is_by_leg, is_by_placement
from solver_mcp.model.order import (
    LegCosts,
    Opaque,
    Order,
    OrderPenalty,
    OrderTerm,
    PairCosts,
    Timing,
    Waits,
    formulas_of,
)
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.clock import Clock
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.spec.problem import Problem


def ground_order(problem: Problem, clock: Clock, warnings: list[Finding]) -> Order:
    """Raises InvalidInput where a trial list cannot be evaluated."""
    translator, rules = Translator(problem.data), [x for x in problem.rules if x.is_ordered]
    entities, values = translator.entities, translator.values

    def evaluate(lists: dict[int, list[int]]) -> None:
        schedule = problem.arrange(lists)
        for rule in rules:
            list(rule.matches(schedule))

    # Every entity and value once. This comes first, as it also refuses what is past a limit.
    for shift in range(0, values, entities):
        own = range(min(entities, values))
        evaluate({(x + shift) % values: list(range(x, entities, values)) for x in own})
    timing: Timing | Opaque
    try:
        timing = lower_timing(problem, clock, translator)
    except Untranslatable as fault:
        timing = Opaque(str(fault))
    terms = {rule: _term(rule, translator) for rule in rules}
    if clock.pasts:
        terms = {x: after_the_past(x, term, problem, translator) for x, term in terms.items()}
    warnings.extend(waiting_findings(terms, clock, timing))
    penalties = [
        OrderPenalty(
            x.id, x.level, timing if isinstance(timing, Opaque) else term, Fraction(x.weight)
        )
        for x, term in terms.items()
    ]
    order = Order(entities, values, timing, penalties)
    for lists in _faulty_lists(order):
        evaluate(lists)
    return order


def _term(rule: Rule, translator: Translator) -> OrderTerm:
    try:
        return lower_order(rule, translator)
    except Untranslatable as fault:
        return Opaque(str(fault))


def _faulty_lists(order: Order) -> Iterator[dict[int, list[int]]]:
    """One for each table that has a faulty cell."""
    grid = Grid(order.entities, order.values)
    if isinstance(timing := order.timing, Opaque):
        return
    yield from _faulty_legs(timing.travel, grid, timing.closed, least=0)
    yield from _faulty_placements(timing.duration, grid, least=0)
    yield from _faulty_placements(timing.earliest, grid)
    for term in (penalty.term for penalty in order.penalties):
        if isinstance(term, LegCosts):
            yield from _faulty_legs(term.amount, grid, timing.closed)
        elif not isinstance(term, PairCosts | Waits):
            for formula in formulas_of(term):
                yield from _faulty_placements(formula, grid)


def _faults(table: Lookup, least: float) -> Lookup:
    if table.is_finite and table.range[0] >= least:
        return ZERO
    sound = np.isfinite(table.numbers) & (table.numbers >= least)
    return Lookup(np.asarray(~sound, float), table.classes, 1)


def _faulty_placements(
    formula: Formula, grid: Grid, least: float = -np.inf
) -> Iterator[dict[int, list[int]]]:
    if is_by_placement(formula):
        for entity, value in np.argwhere(grid.by_placement(_faults(formula, least)))[:1].tolist():
            yield {value: [entity]}


def _faulty_legs(
    formula: Formula, grid: Grid, closed: bool, least: float = -np.inf
) -> Iterator[dict[int, list[int]]]:
    if not is_by_leg(formula) or (faults := _faults(formula, least)).is_always(0):
        return
    for entity, value in np.argwhere(grid.outward(faults) + closed * grid.homeward(faults))[:1]:
        yield {int(value): [int(entity)]}
    for value in grid.examples(faults) if grid.entities**2 <= MAX_CELLS else ():
        for stops in np.argwhere(grid.between(faults, value))[:1].tolist():
            yield {value: stops}
