"""Arithmetic on integer variables that stand for rational numbers, some of them rounded.

A comparison that the rounding leaves in doubt may go either way. So the model admits all that
the exact numbers would, and its bounds and refutations hold for them.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr, NotBooleanVariable

_LARGEST = 2**50


class Unencodable(Exception):
    """CP-SAT cannot take it. The message says why."""


@dataclass(frozen=True, eq=False, slots=True)
class Quantity:
    """`steps / denominator`, give or take `error`. A truth is exactly 0 or 1."""

    steps: Any
    low: int
    high: int
    denominator: int = 1
    error: Fraction | int = 0

    def __post_init__(self) -> None:
        if max(-self.low, self.high, self.denominator) > _LARGEST:
            raise Unencodable("its numbers would be too large or too fine")

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high

    @property
    def size(self) -> Fraction:
        return Fraction(max(-self.low, self.high), self.denominator)

    def over(self, denominator: int) -> "Quantity":
        if denominator == self.denominator:
            return self
        factor, rest = divmod(denominator, self.denominator)
        if rest:
            raise Unencodable("its numbers would be too large or too fine")
        return replace(self.times(factor), denominator=denominator, error=self.error)

    def times(self, factor: int) -> "Quantity":
        low, high = sorted((self.low * factor, self.high * factor))
        steps = low if low == high else self.steps * factor
        return Quantity(steps, low, high, self.denominator, self.error * abs(factor))

    def __neg__(self) -> "Quantity":
        return self.times(-1)

    def __add__(self, other: "Quantity") -> "Quantity":
        return total((self, other))

    def __sub__(self, other: "Quantity") -> "Quantity":
        return total((self, -other))

    def __invert__(self) -> "Quantity":
        return truth(~self.steps) if _is_literal(self.steps) else TRUE - self


def fixed(steps: int, denominator: int = 1, error: Fraction | int = 0) -> Quantity:
    return Quantity(steps, steps, steps, denominator, error)


def truth(literal: Any) -> Quantity:
    return Quantity(literal, 0, 1)


FALSE = NOTHING = fixed(0)
TRUE = fixed(1)


def aligned(parts: Iterable[Quantity]) -> list[Quantity]:
    parts = list(parts)
    denominator = math.lcm(*(part.denominator for part in parts))
    return [part.over(denominator) for part in parts]


def total(parts: Iterable[Quantity]) -> Quantity:
    parts = aligned(part for part in parts if part is not NOTHING)
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    low, high = sum(x.low for x in parts), sum(x.high for x in parts)
    steps = low if low == high else LinearExpr.sum([x.steps for x in parts])
    return Quantity(steps, low, high, parts[0].denominator, sum(x.error for x in parts))


def hull(parts: Iterable[Quantity]) -> Quantity:
    """The range that holds any of them. Its `steps` mean nothing."""
    parts = aligned(parts)
    low, high = min(x.low for x in parts), max(x.high for x in parts)
    return Quantity(low, low, high, parts[0].denominator, max(x.error for x in parts))


def _is_literal(steps: object) -> bool:
    return isinstance(steps, IntVar | NotBooleanVariable)


class Arithmetic:
    """Only `require` and its kin can rule anything out; the rest just names a result."""

    def __init__(self, cp: CpModel) -> None:
        self.cp = cp

    def within(self, extent: Quantity) -> Quantity:
        if extent.is_fixed:
            return replace(extent, steps=extent.low)
        return replace(extent, steps=self.cp.new_int_var(extent.low, extent.high, ""))

    def either_way(self) -> Quantity:
        return truth(self.cp.new_bool_var(""))

    def literal(self, test: Quantity) -> Any:
        if test.is_fixed:
            return bool(test.low)
        if _is_literal(test.steps):
            return test.steps
        self.cp.add((literal := self.cp.new_bool_var("")) == test.steps)
        return literal

    def require(self, relation: Any, *conditions: Quantity) -> None:
        if relation is not True and all(each.high for each in conditions):
            literals = [self.literal(each) for each in conditions if not each.low]
            self.cp.add(relation).only_enforce_if(literals)

    def equate(self, one: Quantity, other: Quantity, *conditions: Quantity) -> None:
        one, other = aligned((one, other))
        self.require(one.steps == other.steps, *conditions)

    def keep_below(self, lesser: Quantity, greater: Quantity, *conditions: Quantity) -> None:
        """Or equal, and as rounded."""
        lesser, greater = aligned((lesser, greater))
        self.require(lesser.steps <= greater.steps, *conditions)

    def less(self, left: Quantity, right: Quantity) -> Quantity:
        difference = left - right
        doubt = difference.error * difference.denominator
        most_if_so, least_if_not = math.ceil(doubt) - 1, -math.floor(doubt)
        if difference.low > most_if_so or difference.high < least_if_not:
            return FALSE if difference.low > most_if_so else TRUE
        holds = self.either_way()
        self.require(difference.steps <= most_if_so, holds)
        self.require(difference.steps >= least_if_not, ~holds)
        return holds

    def floor(self, number: Quantity) -> Quantity:
        one, doubt = number.denominator, number.error * number.denominator
        low, high = (number.low - math.ceil(doubt)) // one, (number.high + math.floor(doubt)) // one
        whole = self.within(Quantity(low, low, high))
        rest = number.steps - whole.steps * one
        self.require(rest >= -math.floor(doubt))
        self.require(rest < one + math.ceil(doubt))
        return whole

    def greatest(self, parts: Sequence[Quantity]) -> Quantity:
        parts = aligned(parts)
        extent = replace(hull(parts), low=max(part.low for part in parts))
        large_clique = [part for part in parts if part.high > extent.low or part.low == extent.low]
        if len(large_clique) == 1:
            return replace(large_clique[0], error=extent.error)
        if not (result := self.within(extent)).is_fixed:
            self.cp.add_max_equality(result.steps, [part.steps for part in large_clique])
        return result

    def product(self, one: Quantity, other: Quantity) -> Quantity:
        error = one.error * (other.size + other.error) + other.error * one.size
        denominator = one.denominator * other.denominator
        if one.is_fixed or other.is_fixed:
            steps = other.times(one.low) if one.is_fixed else one.times(other.low)
            return replace(steps, denominator=denominator, error=error)
        corners = [x * y for x in (one.low, one.high) for y in (other.low, other.high)]
        result = self.within(Quantity(0, min(corners), max(corners), denominator, error))
        self.cp.add_multiplication_equality(result.steps, [one.steps, other.steps])
        return result

    def choose(self, test: Quantity, then: Quantity, otherwise: Quantity = NOTHING) -> Quantity:
        if test.is_fixed:
            return then if test.low else otherwise
        then, otherwise = aligned((then, otherwise))
        extent = hull((then, otherwise))
        if then.is_fixed and otherwise.is_fixed:
            if (then.low, otherwise.low) == (1, 0):
                return replace(extent, steps=test.steps)
            slope = then.low - otherwise.low
            return replace(extent, steps=test.steps * slope + otherwise.low) if slope else extent
        result, test = self.within(extent), truth(self.literal(test))
        self.equate(result, then, test)
        self.equate(result, otherwise, ~test)
        if then.low != otherwise.low:  # implied, but the linear relaxation would not see it
            self.require(result.steps >= test.steps * (then.low - otherwise.low) + otherwise.low)
        return result

    def one_of(self, options: Sequence[tuple[Quantity, Quantity]]) -> Quantity:
        """At most one test holds. While none does, the result is of no account."""
        if len(options) < 2:
            return options[0][1] if options else NOTHING
        tests, results = [test for test, _ in options], aligned(x for _, x in options)
        extent = hull(results)
        if all(each.is_fixed for each in results) and not extent.is_fixed:
            rises = [each.low - extent.low for each in results]
            steps = LinearExpr.weighted_sum([test.steps for test in tests], rises)
            return replace(extent, steps=steps + extent.low)
        result = self.within(extent)
        for test, each in zip(tests, results, strict=True):
            self.equate(result, each, test)
        return result
