"""Whether a formula may fall when some start or end is put off: interval analysis, with slopes.

It errs on one side only: what it finds non-decreasing is so.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver_mcp.model.formulas import (
    ZERO,
    Applied,
    Fact,
    Formula,
    Lookup,
    Reading,
    Who,
    apply,
    reads_time,
)
from solver_mcp.model.order import Timing

_START, _END = Reading(Who.A, Fact.START), Reading(Who.A, Fact.END)
_TOLERANCE = 1e-9


class _Trend(NamedTuple):
    """The least and greatest result, and the ways in which a delay may move it."""

    low: float
    high: float
    rises: bool = False
    falls: bool = False

    def __neg__(self) -> "_Trend":
        return _Trend(-self.high, -self.low, self.falls, self.rises)

    def along(self, low: float, high: float, *others: "_Trend") -> "_Trend":
        """Of a result within these bounds that moves as this and the others do."""
        parts = self, *others
        moves = low < high
        return _Trend(
            low, high, moves and any(x.rises for x in parts), moves and any(x.falls for x in parts)
        )

    def times(self, other: "_Trend") -> "_Trend":
        ends = [x * y if x and y else 0 for x in self[:2] for y in other[:2]]
        parts = [
            part
            for one, factor in ((self, other), (other, self))
            for part, possible in ((one, factor.high > 0), (-one, factor.low < 0))
            if possible
        ]
        return _Trend(0, 0).along(min(ends), max(ends), *parts)


class _Sum(NamedTuple):
    """Readings, each with a whole factor, plus a table."""

    slopes: Counter[Reading]
    offset: Lookup


class Monotonicity:
    """`of_stop` says that A is an entity on A_VALUE, so that `timing` bounds its start."""

    def __init__(self, timing: Timing | None, *, of_stop: bool = False) -> None:
        self._has_fixed_durations = bool(timing and not reads_time(timing.duration))
        self._duration = timing.duration if timing and of_stop else None
        floors = (timing.earliest, timing.start) if timing and of_stop else ()
        self._given = [Applied("-", (_START, floor)) for floor in floors]

    def may_fall(self, formula: Formula) -> bool:
        return reads_time(formula) and self._trend(formula, self._sums(self._given)).falls

    def _trend(self, formula: Formula, known: Sequence[_Sum]) -> _Trend:
        """The sums in `known` are at least 0."""
        if isinstance(formula, Lookup):
            return _Trend(*_bounds(formula))
        if isinstance(formula, Reading):
            return _Trend(0, math.inf, rises=reads_time(formula))
        if formula.symbol == "if":
            return self._choice(*formula.operands, known=known)
        if formula.symbol in ("<", "<="):
            slack = self._trend(Applied("-", formula.operands[::-1]), known)
            least = _TOLERANCE if formula.symbol == "<" else -_TOLERANCE
            return slack.along(slack.low >= least, slack.high >= least)
        if formula.symbol in ("+", "-") and (linear := self._sum(formula)):
            return self._linear_trend(linear, known)
        return _combined(formula.symbol, *(self._trend(x, known) for x in formula.operands))

    def _choice(self, test: Formula, *branches: Formula, known: Sequence[_Sum]) -> _Trend:
        switch = self._trend(test, known)
        then, otherwise = (
            self._trend(branch, [*known, *self._sums(_implied(test, holds))])
            for branch, holds in zip(branches, (True, False), strict=True)
        )
        if switch.low == switch.high:
            return then if switch.low else otherwise
        step = _Trend(then.low - otherwise.high, then.high - otherwise.low)
        if (switch.rises or switch.falls) and all(isinstance(x, Lookup) for x in branches):
            step = self._trend(apply("-", *branches), known)
        low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
        return then.along(low, high, otherwise, switch.times(step))

    def _linear_trend(self, linear: _Sum, known: Sequence[_Sum]) -> _Trend:
        low, high = _bounds(linear.offset)
        low = -math.inf if -linear.slopes else low
        high = math.inf if +linear.slopes else high
        for fact in known:
            for symbol, factor in (("-", 1), ("+", -1)):
                alike = linear.slopes == Counter({x: factor * y for x, y in fact.slopes.items()})
                if alike and isinstance(rest := apply(symbol, linear.offset, fact.offset), Lookup):
                    least, most = _bounds(rest)
                    low, high = (max(low, least), high) if factor > 0 else (low, min(high, most))
        delays: Counter[object] = Counter()
        for reading in filter(reads_time, linear.slopes):
            delays[reading.who if self._has_fixed_durations else reading] += linear.slopes[reading]
        return _Trend(low, high, bool(+delays), bool(-delays))

    def _sums(self, formulas: Sequence[Formula]) -> list[_Sum]:
        return list(filter(None, map(self._sum, formulas)))

    def _sum(self, formula: Formula) -> _Sum | None:
        if isinstance(formula, Lookup):
            return _Sum(Counter(), formula)
        if formula == _END and isinstance(self._duration, Lookup):
            return _Sum(Counter([_START]), self._duration)
        if isinstance(formula, Reading):
            return _Sum(Counter([formula]), ZERO)
        if formula.symbol not in ("+", "-") or len(parts := self._sums(formula.operands)) < 2:
            return None
        slopes = parts[0].slopes.copy()
        (slopes.update if formula.symbol == "+" else slopes.subtract)(parts[1].slopes)
        offset = apply(formula.symbol, parts[0].offset, parts[1].offset)
        return _Sum(slopes, offset) if isinstance(offset, Lookup) else None


def _implied(test: Formula, holds: bool) -> list[Formula]:
    """Differences that are at least 0 where the test holds, or where it does not."""
    match test:
        case Applied(symbol="<" | "<=", operands=operands):
            return [Applied("-", operands[::-1] if holds else operands)]
        case Applied(symbol="!", operands=[inner]):
            return _implied(inner, not holds)
        case Applied(symbol="if", operands=[one, other, Lookup() as rest]) if rest.is_always(0):
            return _implied(one, holds) + _implied(other, holds) if holds else []
        case Applied(symbol="if", operands=[one, Lookup() as rest, other]) if rest.is_always(1):
            return [] if holds else _implied(one, holds) + _implied(other, holds)
    return []


def _combined(symbol: str, one: _Trend, *rest: _Trend) -> _Trend:
    other = rest[0] if rest else one
    match symbol:
        case "+":
            return one.along(one.low + other.low, one.high + other.high, other)
        case "-":
            return _combined("+", one, -other)
        case "!":
            return _combined("-", _Trend(1, 1), one)
        case "*":
            return one.times(other)
        case "/" if other.low >= 0:
            return one.times((-other).along(0, math.inf))
        case "min" | "max":
            choose = min if symbol == "min" else max
            return one.along(choose(one.low, other.low), choose(one.high, other.high), other)
        case "abs":
            sign = _Trend(1 if one.low >= 0 else -1, 1 if one.high > 0 else -1)
            return one.times(sign).along(0, math.inf)
        case "floor" | "sqrt" | "sum":
            return one.along(-math.inf if one.low < 0 else 0, math.inf if one.high > 0 else 0)
    low, high = (0, 1) if symbol == "==" else (-math.inf, math.inf)
    return one.along(low, high, -one, other, -other)


def _bounds(table: Lookup) -> tuple[float, float]:
    """Cells that are null or fail are never the ones read."""
    numbers = table.numbers[np.isfinite(table.numbers)]
    return (float(numbers.min()), float(numbers.max())) if numbers.size else (0, 0)
