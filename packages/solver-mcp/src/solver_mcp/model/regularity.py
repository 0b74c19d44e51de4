"""Seeing that a penalty is regular: never lower for something starting later."""

import math
from enum import Flag, auto
from typing import assert_never

import numpy as np

from solver_mcp.model.formulas import Applied, Formula, Lookup, reads_time
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    Order,
    OrderTerm,
    PairCosts,
    StopCosts,
    Waits,
    formulas_of,
)


class _Trend(Flag):
    """What a formula may do as times grow."""

    FLAT = 0
    RISES = auto()
    FALLS = auto()
    ANY = RISES | FALLS

    @property
    def reversed(self) -> "_Trend":
        return self if self in (_Trend.FLAT, _Trend.ANY) else ~self


def is_regular(order: Order) -> bool:
    """False where that is not plain to see."""
    if isinstance(order.timing, Opaque) or any(map(reads_time, formulas_of(order.timing))):
        return False
    return all(_is_regular(penalty.term) for penalty in order.penalties)


def never_falls(formula: Formula) -> bool:
    return _Trend.FALLS not in _trend(formula)


def _is_regular(term: OrderTerm) -> bool:
    match term:
        case Opaque():
            return False
        case StopCosts(amount) | LegCosts(amount) | PairCosts(amount=amount) | Latest(amount):
            return never_falls(amount)
        case ListCosts() | Loads() | Waits() | Meetings() | DueBreaks():
            return not any(map(reads_time, formulas_of(term)))
        case _:
            assert_never(term)


def _trend(formula: Formula) -> _Trend:
    if not reads_time(formula):
        return _Trend.FLAT
    if not isinstance(formula, Applied):
        return _Trend.RISES
    first, *others = trends = [_trend(operand) for operand in formula.operands]
    match formula.symbol, formula.operands:
        case "+" | "min" | "max" | "floor", _:
            return first | trends[-1]
        case "-", _:
            return first | others[0].reversed
        case "<" | "<=", _:
            return first.reversed | others[0]
        case "!", _:
            return first.reversed
        case "*" | "/", [_, factor] if not others[0]:
            return _scaled(first, *_range(factor))
        case "*", [factor, _] if not first:
            return _scaled(others[0], *_range(factor))
        case "if", [_, then, otherwise]:
            (low, high), (other_low, other_high) = _range(then), _range(otherwise)
            return _scaled(first, low - other_high, high - other_low) | others[0] | others[1]
    return _Trend.ANY


def _scaled(trend: _Trend, low: float, high: float) -> _Trend:
    return (trend if high > 0 else _Trend.FLAT) | (trend.reversed if low < 0 else _Trend.FLAT)


def _range(formula: Formula) -> tuple[float, float]:
    match formula:
        case Lookup(numbers=numbers) if (sound := np.isfinite(numbers)).any():
            return float(numbers[sound].min()), float(numbers[sound].max())
        case Applied(symbol="<" | "<=" | "==" | "!"):
            return 0, 1
        case Applied(symbol="if" | "max" as symbol, operands=operands):
            lows, highs = zip(*map(_range, operands[-2:]), strict=True)
            return (min if symbol == "if" else max)(lows), max(highs)
    return -math.inf, math.inf
