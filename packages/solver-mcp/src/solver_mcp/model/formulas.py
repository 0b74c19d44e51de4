"""Expressions over order and time as the engines see them: arithmetic on tables of numbers.

Nodes are numbered: the entities, then the values, then one for "nobody". Truths are 0 and 1.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_mcp.expr.functions import FUNCTIONS
from solver_mcp.expr.values import Number
from solver_mcp.expr.vector import Integers, Spread, combinations_of

Floats = NDArray[np.float64]

NULL, FAILED = math.nan, math.inf
MAX_CELLS = 30_000_000
_EXACT_IN_FLOATS = 2**44
"""Integers up to here survive the few roundings between two snaps to the denominator."""
_TIE = 1e-6


class Untranslatable(Exception):
    """Only the direct evaluator can compute it. The message says why."""


class Who(IntEnum):
    A = 0
    A_VALUE = 1
    B = 2
    B_VALUE = 3
    A_PREVIOUS = 4
    A_NEXT = 5
    B_PREVIOUS = 6
    B_NEXT = 7


class Fact(IntEnum):
    INDEX = 0
    START = 1
    END = 2
    COUNT = 3
    TOTAL = 4


@dataclass(frozen=True, eq=False)
class Lookup:
    """What the data alone decides."""

    numbers: Floats
    classes: Mapping[Who, Integers]
    """For each axis of `numbers`, in order, where each node stands on it."""
    denominator: int
    """Each number is exactly a whole multiple of its inverse; 0 where they are approximate."""

    def at(self, nodes: Mapping[Who, Any]) -> Any:
        return self.numbers[tuple(own[nodes[who]] for who, own in self.classes.items())]

    def is_always(self, number: float) -> bool:
        return bool(self.denominator and (self.numbers == number).all())


@dataclass(frozen=True)
class Reading:
    who: Who
    fact: Fact


@dataclass(frozen=True, eq=False)
class Applied:
    symbol: str
    operands: tuple["Formula", ...]


Formula = Lookup | Reading | Applied

COUNT, TOTAL = Reading(Who.A_VALUE, Fact.COUNT), Reading(Who.A_VALUE, Fact.TOTAL)


def lookup_of(cells: Sequence[Any], codes: Any, classes: Mapping[Who, Integers]) -> Lookup:
    """`cells` are exact numbers, NULL or FAILED."""
    denominator = 1
    for each in {cell.denominator for cell in cells if type(cell) is not float}:
        if (denominator := math.lcm(denominator, each)) > _EXACT_IN_FLOATS:
            break
    return _snapped(np.array(cells, float)[codes], classes, denominator)


def constant(number: Number) -> Lookup:
    return lookup_of([number], 0, {})


def apply(symbol: str, *operands: Formula) -> Formula:
    """The operation, done at once where it is on tables alone."""
    first = operands[0]
    if symbol == "if" and isinstance(first, Lookup) and (first.is_always(1) or first.is_always(0)):
        return operands[1 if first.is_always(1) else 2]
    if symbol in ("&&", "||", "+", "*", "min", "max") and len(operands) != 2:
        return reduce(lambda left, right: apply(symbol, left, right), operands)
    if symbol == "&&":
        return apply("if", *operands, ZERO)
    if symbol == "||":
        return apply("if", first, ONE, operands[1])
    tables = [each for each in operands if isinstance(each, Lookup)]
    folded = _fold(symbol, tables) if len(tables) == len(operands) else None
    is_sure = folded and folded[1] is None
    return folded[0] if folded and is_sure else Applied(symbol, operands)


def excess_of(total: Formula, low: Formula | None, high: Formula | None) -> Formula:
    parts = [(x, y) for x, y in ((low, total), (total, high)) if x and y]
    return apply("+", *(apply("max", ZERO, apply("-", *part)) for part in parts))


def leaves_of(formula: Formula) -> Iterator[Lookup | Reading]:
    if isinstance(formula, Applied):
        for operand in formula.operands:
            yield from leaves_of(operand)
    else:
        yield formula


def reads_time(formula: Formula) -> bool:
    return any(
        isinstance(x, Reading) and x.fact in (Fact.START, Fact.END) for x in leaves_of(formula)
    )


def is_never_negative(formula: Formula) -> bool:
    """False where that is not plain to see."""
    match formula:
        case Lookup():
            return not (formula.numbers < 0).any()
        case Reading(fact=fact):
            return fact is not Fact.TOTAL
        case Applied(symbol="max"):
            return any(map(is_never_negative, formula.operands))
        case Applied(symbol="*", operands=[left, right]) if left is right:
            return True
        case Applied(symbol="+" | "*" | "/" | "%" | "min" | "floor" | "if"):
            return all(map(is_never_negative, formula.operands))
    return formula.symbol != "-"


def settle(
    symbol: str, tables: Sequence[Lookup], exactly: Callable[[Mapping[Who, Integers]], Floats]
) -> Lookup | None:
    """Like `apply`, with `exactly` deciding the cells that lie too near a step to tell."""
    if not (folded := _fold(symbol, tables)):
        return None
    table, doubtful = folded
    if doubtful is None:
        return table
    numbers = table.numbers.copy()
    places = zip(table.classes.items(), np.nonzero(np.atleast_1d(doubtful)), strict=False)
    numbers[doubtful] = exactly({who: examples_of(own)[at] for (who, own), at in places})
    return replace(table, numbers=numbers, denominator=1)


def examples_of(classes: Integers) -> Integers:
    """A node of each class. A node that never stands on the axis has the class -1."""
    found, examples = np.unique(classes, return_index=True)
    return examples[found >= 0]


def _fold(symbol: str, tables: Sequence[Lookup]) -> tuple[Lookup, NDArray[np.bool_] | None] | None:
    classes = {who: _joint(tables, who) for who in Who if any(who in x.classes for x in tables)}
    examples = [examples_of(own) for own in classes.values()]
    if math.prod(map(len, examples)) > MAX_CELLS:
        return None
    grid = dict(zip(classes, np.ix_(*examples), strict=True))
    operands = np.broadcast_arrays(*(table.at(grid) for table in tables))
    denominator, doubtful = _denominator(symbol, tables), None
    with np.errstate(all="ignore"):
        if symbol == "if":
            numbers = np.where(np.isfinite(operands[0]), np.where(*operands), FAILED)
        else:
            if symbol in _STEPS:
                numbers, doubtful = _step(symbol, operands, denominator)
                denominator = int(doubtful is None)
            else:
                numbers = _ON_TABLES[symbol](*operands)
            sound = reduce(np.logical_and, map(np.isfinite, (numbers, *operands)))
            numbers = np.where(sound, numbers, FAILED)
    return _snapped(numbers, classes, denominator), doubtful


def _joint(tables: Sequence[Lookup], who: Who) -> Integers:
    parts = [table.classes[who] for table in tables if who in table.classes]
    present, joint = parts[0] >= 0, np.full(len(parts[0]), -1)
    spreads = (Spread(part[present], range(part.max() + 1)) for part in parts)
    joint[present] = combinations_of(spreads)[1]
    return joint


def _step(symbol: str, operands: Sequence[Floats], denominator: int) -> tuple[Any, Any]:
    """The results, and the cells in doubt if there are any."""
    level = operands[0] if symbol == "floor" else operands[1] - operands[0]
    near = abs(level - (np.rint(level) if symbol == "floor" else 0))
    tied = near < (0.25 / denominator if denominator else _TIE)
    numbers = _STEPS[symbol](np.where(tied, np.rint(level), level))
    return numbers, None if denominator or not tied.any() else tied


def _denominator(symbol: str, tables: Sequence[Lookup]) -> int:
    own = [table.denominator for table in tables]
    if symbol == "/":
        divisors = np.unique(np.rint(tables[1].numbers * own[1]))
        divisors = divisors[np.isfinite(divisors) & (divisors != 0)]
        few = own[1] and len(divisors) < 100
        return own[0] * math.lcm(*map(int, divisors)) if few else 0
    if symbol not in _RATIONAL:
        return 0
    denominator = math.prod(own) if symbol == "*" else math.lcm(*own)
    return denominator if all(_fits(table.numbers, denominator) for table in tables) else 0


def _fits(numbers: Floats, denominator: int) -> bool:
    largest = abs(numbers).max(initial=1, where=np.isfinite(numbers))
    return bool(denominator <= _EXACT_IN_FLOATS / largest)


def _snapped(numbers: Any, classes: Mapping[Who, Integers], denominator: int) -> Lookup:
    numbers = np.asarray(numbers, float)
    if denominator and _fits(numbers, denominator):
        return Lookup(
            np.asarray(np.rint(numbers * denominator) / denominator), classes, denominator
        )
    return Lookup(numbers, classes, 0)


_SMOOTH: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.fmod,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "hypot": np.hypot,
    "!": lambda truth: 1 - truth,
}
_STEPS: dict[str, Callable[[Floats], Any]] = {
    "floor": np.floor,
    "<": lambda difference: difference > 0,
    "<=": lambda difference: difference >= 0,
    "==": lambda difference: difference == 0,
}
_ON_TABLES = _SMOOTH | {name: x.on_floats for name, x in FUNCTIONS.items() if x.on_floats}
_RATIONAL = {"+", "-", "*", "min", "max", "abs", "!", "if", *_STEPS}
OPERATIONS = frozenset({*_SMOOTH, *_STEPS})
"""With `if`, all that an engine meets in a formula."""
ZERO, ONE = constant(0), constant(1)
