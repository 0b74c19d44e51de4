"""Lowering what depends on order and time, and having the evaluator meet where it may fail."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mcp_shared.contract import Finding
from solver_mcp.grounding.waiting import waiting_findings
from solver_mcp.model.formulas import MAX_CELLS, ZERO, Formula, Lookup, Untranslatable, apply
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
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.primitives.schedule import Clock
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
        timing = _timing(clock, translator)
    except Untranslatable as fault:
        timing = Opaque(str(fault))
    terms = {rule: _term(rule, translator) for rule in rules}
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


def _timing(clock: Clock, translator: Translator) -> Timing:
    def zero_for_null(formula: Formula, reader: Translator = translator) -> Formula:
        return apply("if", reader.is_null(formula), ZERO, formula)

    start = translator.number(clock.start) if clock.start else ZERO
    assert isinstance(start, Lookup)
    translator.start = start
    legs = translator.on_legs()
    translator.travel = legs.number(clock.travel) if clock.travel else ZERO
    translator.duration = translator.number(clock.duration) if clock.duration else ZERO
    earliest = zero_for_null(translator.number(clock.earliest) if clock.earliest else ZERO)
    travel, duration = zero_for_null(translator.travel, legs), zero_for_null(translator.duration)
    return Timing(travel, start, duration, earliest, clock.closed)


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
