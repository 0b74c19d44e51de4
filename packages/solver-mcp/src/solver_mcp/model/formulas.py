"""Expressions over order and time as the engines see them: arithmetic on tables of numbers.

Nodes are numbered: the entities, then the values, then one for "nobody". Truths are 0 and 1.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, reduce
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
_CELLS_AT_ONCE = 2**15
"""So many stay in the processor's cache."""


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
    TRIP = 5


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
        return bool(self.denominator) and self.range == (number, number)

    @cached_property
    def range(self) -> tuple[float, float]:
        """NaN if any number is."""
        return float(self.numbers.min(initial=np.inf)), float(self.numbers.max(initial=-np.inf))

    @property
    def is_finite(self) -> bool:
        return all(map(math.isfinite, self.range))

    def fits(self, denominator: int) -> bool:
        numbers = self.range if self.is_finite else self.numbers[np.isfinite(self.numbers)]
        return bool(denominator <= _EXACT_IN_FLOATS / np.abs(numbers).max(initial=1))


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


def evaluate(formula: Formula, leaves: Mapping[Formula, Any]) -> Any:
    """In floats, on arrays that broadcast."""
    if not isinstance(formula, Applied):
        return leaves[formula]
    symbol, operands = formula.symbol, [evaluate(each, leaves) for each in formula.operands]
    with np.errstate(all="ignore"):
        if symbol in _STEPS:
            return 1.0 * _STEPS[symbol](
                operands[0] if symbol == "floor" else operands[1] - operands[0]
            )
        return (np.where if symbol == "if" else _ON_TABLES[symbol])(*operands)


def substituted(formula: Formula, parts: Mapping[Reading, Formula]) -> Formula:
    if isinstance(formula, Applied):
        return Applied(formula.symbol, tuple(substituted(x, parts) for x in formula.operands))
    return formula if isinstance(formula, Lookup) else parts.get(formula, formula)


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
    grid, shape = dict(zip(classes, examples, strict=True)), tuple(map(len, examples))
    denominator, numbers = _denominator(symbol, tables), np.empty(shape or 1)
    doubtful = np.zeros(numbers.shape, bool)
    step = 1 + _CELLS_AT_ONCE * len(numbers) // numbers.size
    for rows in (slice(first, first + step) for first in range(0, len(numbers), step)):
        operands = [_part(table, grid, rows) for table in tables]
        with np.errstate(all="ignore"):
            if symbol == "if":
                numbers[rows] = np.where(np.isfinite(operands[0]), np.where(*operands), FAILED)
                continue
            if symbol in _STEPS:
                part, doubtful[rows] = _step(symbol, operands, denominator)
            else:
                part = _ON_TABLES[symbol](*operands)
            unsound = (x for x, table in zip(operands, tables, strict=True) if not table.is_finite)
            sound = reduce(np.logical_and, map(np.isfinite, (part, *unsound)))
            numbers[rows] = part if sound.all() else np.where(sound, part, FAILED)
    is_sure = symbol not in _STEPS or not doubtful.any()
    denominator = int(is_sure) if symbol in _STEPS else denominator
    table = _snapped(numbers.reshape(shape), classes, denominator)
    return table, None if is_sure else doubtful.reshape(shape)


def _part(table: Lookup, grid: Mapping[Who, Integers], rows: slice) -> Floats:
    """For these rows of the grid, which has a node for each place on each axis."""
    numbers, first = table.numbers, next(iter(grid), None)
    for axis, (who, own) in enumerate(table.classes.items()):
        places = own[grid[who][rows if who is first else slice(None)]]
        if places[0] >= 0 and (np.diff(places) == 1).all():
            numbers = numbers[(*[slice(None)] * axis, slice(places[0], places[-1] + 1))]
        else:
            numbers = numbers.take(places, axis)
    order = sorted(range(numbers.ndim), key=list(table.classes).__getitem__)
    return np.expand_dims(
        numbers.transpose(order), [x for x, who in enumerate(grid) if who not in table.classes]
    )


def _joint(tables: Sequence[Lookup], who: Who) -> Integers:
    parts = [table.classes[who] for table in tables if who in table.classes]
    present, joint = parts[0] >= 0, np.full(len(parts[0]), -1)
    spreads = (Spread(part[present], range(part.max() + 1)) for part in parts)
    joint[present] = combinations_of(spreads)[1]
    return joint


def _step(symbol: str, operands: Sequence[Floats], denominator: int) -> tuple[Any, Any]:
    """The results, and which of them are in doubt."""
    level = operands[0] if symbol == "floor" else operands[1] - operands[0]
    whole = np.rint(level)
    tied = abs(level - whole if symbol == "floor" else level) < (
        0.25 / denominator if denominator else _TIE
    )
    return _STEPS[symbol](np.where(tied, whole, level)), not denominator and tied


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
    return denominator if all(table.fits(denominator) for table in tables) else 0


def _snapped(numbers: Any, classes: Mapping[Who, Integers], denominator: int) -> Lookup:
    """It changes the numbers in place."""
    numbers = np.asarray(numbers, float)
    if not denominator or not Lookup(numbers, classes, 0).fits(denominator):
        return Lookup(numbers, classes, 0)
    if denominator > 1:
        np.divide(
            np.rint(np.multiply(numbers, denominator, out=numbers), out=numbers),
            denominator,
            out=numbers,
        )
    else:
        np.rint(numbers, out=numbers)
    return Lookup(numbers, classes, denominator)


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
    "hypot": lambda x, y: np.sqrt(x * x + y * y),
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
