"""Seeing that a rule is a set of deadlines, however it is worded."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.model.formulas import Applied, Fact, Floats, Formula, Lookup, Reading, Who
from solver_mcp.model.grids import Grid, is_by_placement

START, END = Reading(Who.A, Fact.START), Reading(Who.A, Fact.END)
LIST_END = Reading(Who.A_VALUE, Fact.END)

Deadlines = dict[Reading, Floats]
"""For START, END and LIST_END, by entity and value: a hair more than the latest time allowed.
It is infinite where there is no limit, and negatively so where the placement always costs."""


class _NoDeadline(Exception):
    pass


class _Line(NamedTuple):
    slopes: dict[Reading, float]
    offset: Any

    def times(self, factor: float) -> "_Line":
        return _Line({x: factor * y for x, y in self.slopes.items()}, factor * self.offset)

    def plus(self, other: "_Line") -> "_Line":
        sums = {
            x: self.slopes.get(x, 0) + other.slopes.get(x, 0) for x in self.slopes | other.slopes
        }
        return _Line({x: y for x, y in sums.items() if y}, self.offset + other.offset)


def deadlines_of(cost: Formula, grid: Grid) -> Deadlines | None:
    """What it takes for a stop's cost to be 0, if that is only to be early enough."""
    try:
        with np.errstate(invalid="ignore"):
            found = _needed(cost, False, grid)
    except _NoDeadline:
        return None
    return {x: np.broadcast_to(np.where(np.isnan(y), np.inf, y), grid) for x, y in found.items()}


def tightest(*parts: Deadlines) -> Deadlines:
    times = (START, END, LIST_END)
    return {x: reduce(np.minimum, (part[x] for part in parts), np.array(np.inf)) for x in times}


def _needed(formula: Formula, truth: bool, grid: Grid) -> Deadlines:
    match formula:
        case Lookup():
            return _only(START, np.where(_is(formula, truth, grid), np.inf, -np.inf))
        case Applied(symbol="!", operands=[inner]):
            return _needed(inner, not truth, grid)
        case Applied(symbol="if", operands=[Lookup() as test, then, otherwise]):
            branches = _needed(then, truth, grid), _needed(otherwise, truth, grid)
            return _either(_is(test, True, grid), *branches)
        case Applied(symbol="if", operands=[test, Lookup() as then, Lookup() as otherwise]):
            if_so, if_not = _is(then, truth, grid), _is(otherwise, truth, grid)
            needed = _only(START, np.where(if_so & if_not, np.inf, -np.inf))
            for holds, cells in ((True, if_so & ~if_not), (False, if_not & ~if_so)):
                needed = (
                    _either(cells, _needed(test, holds, grid), needed) if cells.any() else needed
                )
            return needed
        case Applied(symbol="if", operands=[test, then, otherwise]):
            for holds, taken, other in ((True, then, otherwise), (False, otherwise, then)):
                if isinstance(other, Lookup) and not _is(other, truth, grid).any():
                    return tightest(_needed(test, holds, grid), _needed(taken, truth, grid))
        case Applied(symbol="<" | "<=" as symbol, operands=[left, right]):
            surplus = _line(left, grid).plus(_line(right, grid).times(-1)).times(1 if truth else -1)
            if len(surplus.slopes) == 1:
                [(reading, slope)] = surplus.slopes.items()
                if slope > 0 and reading in (START, END, LIST_END):
                    limit = -surplus.offset / slope
                    hair = 1e-9 + 1e-13 * abs(limit)
                    return _only(reading, limit + (hair if (symbol == "<=") is truth else -hair))
    raise _NoDeadline


def _line(formula: Formula, grid: Grid) -> _Line:
    match formula:
        case Reading():
            return _Line({formula: 1}, 0)
        case Lookup() if is_by_placement(formula):
            return _Line({}, grid.by_placement(formula))
        case Applied(symbol="+" | "-" as symbol, operands=[left, right]):
            return _line(left, grid).plus(_line(right, grid).times(1 if symbol == "+" else -1))
        case Applied(symbol="*" | "/" as symbol, operands=[left, right]):
            if symbol == "*" and isinstance(left, Lookup):
                left, right = right, left
            if isinstance(right, Lookup) and right.numbers.size == 1 and right.numbers.all():
                factor = right.numbers.item()
                return _line(left, grid).times(factor if symbol == "*" else 1 / factor)
    raise _NoDeadline


def _is(table: Lookup, truth: bool, grid: Grid) -> Any:
    if not is_by_placement(table):
        raise _NoDeadline
    return (grid.by_placement(table) != 0) == truth


def _only(reading: Reading, limits: Floats) -> Deadlines:
    return tightest() | {reading: limits}


def _either(test: Any, then: Deadlines, otherwise: Deadlines) -> Deadlines:
    return {reading: np.where(test, then[reading], otherwise[reading]) for reading in then}
