"""Formulas as quantities."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import Arithmetic, Quantity, Unencodable
from solver_mcp.model import Integers
from solver_mcp.model.formulas import ONE, Applied, Formula, Lookup, Reading, apply

Leaves = Callable[[Lookup | Reading], Quantity]

_MOST_EXACT_STEPS = 10**10
_ROUNDED_STEPS = 10**7
_FLOAT_ERROR = Fraction(1, 100)
"""In steps: what the floats that a rounded table was made from may themselves be off by."""


class Table(NamedTuple):
    """A lookup in whole steps. A null or a failure is never read, and so may be anything."""

    steps: Integers
    denominator: int
    error: Fraction | int

    @property
    def extent(self) -> Quantity:
        low, high = int(self.steps.min()), int(self.steps.max())
        return Quantity(low, low, high, self.denominator, self.error)


class Calculator:
    def __init__(self) -> None:
        self._tables: dict[Lookup, Table] = {}
        self._inverses: dict[Lookup, Formula] = {}

    def table(self, lookup: Lookup) -> Table:
        if lookup not in self._tables:
            self._tables[lookup] = _in_steps(lookup)
        return self._tables[lookup]

    def compute(self, formula: Formula, arithmetic: Arithmetic, leaves: Leaves) -> Quantity:
        def of(part: Formula) -> Quantity:
            return self.compute(part, arithmetic, leaves)

        match formula:
            case Lookup() | Reading():
                return leaves(formula)
            case Applied(symbol="if", operands=[test, then, otherwise]):
                if (holds := _as_truth(of(test))).is_fixed:
                    return of(then if holds.low else otherwise)
                return arithmetic.choose(holds, of(then), of(otherwise))
            case Applied(symbol="/", operands=[dividend, Lookup() as divisor]):
                return arithmetic.product(of(dividend), of(self._inverse(divisor)))
            case Applied(symbol="%", operands=[dividend, Lookup() as divisor]):
                number = of(dividend)
                times = _truncated(
                    arithmetic, arithmetic.product(number, of(self._inverse(divisor)))
                )
                return number - arithmetic.product(times, of(divisor))
            case Applied(symbol=symbol) if symbol not in _OPERATIONS:
                raise Unencodable(f"it applies {symbol} to something that depends on the order")
            case Applied():
                return _OPERATIONS[formula.symbol](arithmetic, *map(of, formula.operands))

    def _inverse(self, divisor: Lookup) -> Formula:
        if divisor not in self._inverses:
            self._inverses[divisor] = apply("/", ONE, divisor)
        return self._inverses[divisor]


def _in_steps(lookup: Lookup) -> Table:
    sound = np.isfinite(lookup.numbers)
    filler = lookup.numbers[sound].min() if sound.any() else 0
    numbers = np.where(sound, lookup.numbers, filler)
    largest, denominator = float(abs(numbers).max()), lookup.denominator
    error: Fraction | int = 0
    if not denominator or (denominator > 1 and largest * denominator > _MOST_EXACT_STEPS):
        if largest > _MOST_EXACT_STEPS:
            raise Unencodable("its numbers would be too large or too fine")
        denominator = 10 ** max(0, math.floor(math.log10(_ROUNDED_STEPS / max(1, largest))))
        error = (Fraction(1, 2) + _FLOAT_ERROR) / denominator
    return Table(np.asarray(np.rint(numbers * denominator), np.int64), denominator, error)


def _as_truth(test: Quantity) -> Quantity:
    if test.error or test.denominator != 1:
        raise Unencodable("it tests rounded numbers")
    return test


def _truncated(arithmetic: Arithmetic, number: Quantity) -> Quantity:
    negative = arithmetic.less(number, Quantity(0, 0, 0))
    if not negative.high:
        return arithmetic.floor(number)
    return arithmetic.choose(negative, -arithmetic.floor(-number), arithmetic.floor(number))


_OPERATIONS: dict[str, Callable[..., Quantity]] = {
    "+": lambda _, left, right: left + right,
    "-": lambda _, left, right: left - right,
    "!": lambda _, test: ~_as_truth(test),
    "*": Arithmetic.product,
    "<": Arithmetic.less,
    "<=": lambda on, left, right: ~on.less(right, left),
    "==": lambda on, left, right: on.choose(~on.less(left, right), ~on.less(right, left)),
    "floor": Arithmetic.floor,
    "max": lambda on, *parts: on.greatest(parts),
    "min": lambda on, *parts: -on.greatest([-part for part in parts]),
    "abs": lambda on, number: on.greatest([number, -number, Quantity(0, 0, 0)]),
}
