"""Exact numbers as the integers that engines need."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from solver_mcp.expr.values import Number
from solver_mcp.model.terms import Integers

TERM_CEILING = 2**50
"""No term may exceed this, so that sums of terms stay exact in a double."""

_ROUNDED_CEILING = 10**7


class Scaled(NamedTuple):
    """Each number is `unit` times its integer, give or take `error`."""

    integers: Integers
    unit: Fraction
    error: Fraction


def scale(numbers: Sequence[Number], ceiling: int) -> Scaled:
    """Exact if that is possible with integers no larger than `ceiling`."""
    distinct = set(numbers)
    if all(type(number) is int for number in distinct) and largest_size(distinct) <= ceiling:
        divisor = math.gcd(*map(int, distinct)) or 1
        return Scaled(np.array(numbers, np.int64) // divisor, Fraction(divisor), Fraction(0))
    unit = common_unit(distinct, ceiling)
    error = Fraction(0)
    if unit is None:
        # Coarser than need be, which leaves room to weigh this term against others.
        steps = max(1, min(ceiling // 32, _ROUNDED_CEILING))
        finest = Fraction(largest_size(distinct), steps)
        exponent = math.log10(finest.numerator) - math.log10(finest.denominator)
        unit = Fraction(10) ** math.ceil(exponent)
        error = unit / 2
    integer = {number: round(number / unit) for number in distinct}
    return Scaled(np.array([integer[number] for number in numbers], np.int64), unit, error)


def largest_size(numbers: Collection[Number]) -> Number:
    return max(max(numbers, default=0), -min(numbers, default=0))


def common_unit(numbers: Collection[Number], ceiling: int) -> Fraction | None:
    """The largest number that divides them all, unless it goes over `ceiling` times into one."""
    largest = largest_size(numbers)
    numerator, denominator = 0, 1
    for number in numbers:
        numerator = math.gcd(numerator, number.numerator)
        denominator = math.lcm(denominator, number.denominator)
        if numerator and largest * denominator > ceiling * numerator:
            return None
    return Fraction(numerator or 1, denominator)
