"""The built-in functions. A new one is one entry in FUNCTIONS. `if` is lazy, so it is syntax."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import numpy as np

from solver_mcp.expr.kinds import Kind
from solver_mcp.expr.times import Epoch, in_time_order, readings_of
from solver_mcp.expr.values import EvaluationError, Items, Number, as_number, describe, simplest

ROOT_DIGITS = 15
EARTH_RADIUS_KM = 6371


@dataclass(frozen=True)
class Function:
    """`usage` and `compute` are all that it needs to work everywhere; the rest makes it fast."""

    usage: str
    """Its name and parameters, with `...` for any number more."""
    compute: Callable[..., Any]
    meaning: str = ""
    """For the modelling guide."""
    takes: Kind = Kind.NUMERIC
    selects: bool = False
    """Whether it gives one of its arguments, or an item of one. Else it gives a number."""
    definition: str | None = None
    """The same in other functions. With it, the compiled engines can apply it to order and time."""
    on_integers: Callable[..., Any] | None = None
    """The same, exactly, on NumPy arrays of integers below 2**31."""
    on_floats: Callable[..., Any] | None = None
    """Nearly the same on arrays of floats, for large tables of travel times. NaN is a failure."""

    @cached_property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    @cached_property
    def parameters(self) -> list[str]:
        return self.usage.partition("(")[2].removesuffix(")").split(", ")

    def accepts(self, count: int) -> bool:
        named = len(self.parameters)
        return count >= named - 1 if self.parameters[-1] == "..." else count == named


def _numeric(compute: Callable[..., Any]) -> Callable[..., Number]:
    def apply(*arguments: Any) -> Number:
        result = compute(*map(as_number, arguments))
        return result if type(result) is int else simplest(result)

    return apply


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*arguments: Any) -> Any:
        items = arguments[0] if len(arguments) == 1 and type(arguments[0]) is Items else arguments
        if not items:
            raise EvaluationError("an empty list has no least or greatest item")
        if all(type(item) is str for item in items) and (minutes := in_time_order(items)):
            return items[minutes.index(choose(minutes))]
        return choose(map(as_number, items))

    return apply


def _sqrt(number: Number) -> Fraction:
    """Exact where the root is rational, else cut off after ROOT_DIGITS decimals."""
    if number < 0:
        raise EvaluationError(f"{describe(number)} has no square root")
    root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    if root * root == number:
        return root
    return Fraction(math.isqrt(math.floor(number * 100**ROOT_DIGITS)), 10**ROOT_DIGITS)


def _haversine(*degrees: Number) -> Fraction:
    for given in (each for each in degrees[::2] if not -90 <= each <= 90):
        raise EvaluationError(f"{describe(given)} is no latitude; give latitude, then longitude")
    lat, lon, other_lat, other_lon = map(math.radians, degrees)
    across = math.cos(lat) * math.cos(other_lat) * math.sin((other_lon - lon) / 2) ** 2
    chord = math.sqrt(min(1, math.sin((other_lat - lat) / 2) ** 2 + across))
    return Fraction(round(2 * EARTH_RADIUS_KM * math.asin(chord) * 10**12), 10**12)


def _haversines(*degrees: Any) -> Any:
    lat, lon, other_lat, other_lon = map(np.radians, degrees)
    across = np.cos(lat) * np.cos(other_lat) * np.sin((other_lon - lon) / 2) ** 2
    chord = np.sqrt(np.minimum(1, np.sin((other_lat - lat) / 2) ** 2 + across))
    on_earth = np.maximum(abs(degrees[0]), abs(degrees[2])) <= 90
    return np.where(on_earth, 2 * EARTH_RADIUS_KM * np.arcsin(chord), np.nan)


def _overlap(start: Number, end: Number, other_start: Number, other_end: Number) -> Number:
    return max(0, min(end, other_end) - max(start, other_start))


def _length(value: Any) -> int:
    if type(value) not in (Items, dict, str):
        raise EvaluationError(f"{describe(value)} has no length")
    return len(value)


def _minutes(value: Any) -> Number:
    readings = readings_of(value) if type(value) is str else ()
    if len(readings) == 1:
        return readings[0].minutes
    problem = "is not a time like 08:00, 2027-03-01T08:00 or 1 Mar 2027"
    if readings:
        problem = "is ambiguous, as its day, month and year could stand in more than one order"
    hint = "Write a date as 2027-03-01 or 1 Mar 2027, and a time zone as +01:00."
    raise EvaluationError(f"{describe(value)} {problem}", hint if type(value) is str else "")


def _time(date: Any, *epoch: Number) -> Number:
    """The compiler adds the spec's `epoch` to each call."""
    minutes = _minutes(date)
    if not readings_of(date)[0].has_date:
        raise EvaluationError(f"{describe(date)} has no date", "Write it as 2027-03-01T08:00.")
    return Epoch(*epoch).time_of(minutes)


_ORDERED = Kind.NUMERIC | Kind.TEXT | Kind.LIST
_ALL = [
    Function("abs(x)", _numeric(abs)),
    Function(
        "min(x, ...)",
        _extreme(min),
        "of numbers or times, or of one list",
        _ORDERED,
        selects=True,
        on_integers=lambda *all_: reduce(np.minimum, all_),
    ),
    Function(
        "max(x, ...)",
        _extreme(max),
        "likewise",
        _ORDERED,
        selects=True,
        on_integers=lambda *all_: reduce(np.maximum, all_),
    ),
    Function(
        "round(x)", _numeric(lambda x: (2 * x + 1) // 2), "halves up", definition="floor(x + 0.5)"
    ),
    Function("floor(x)", _numeric(math.floor)),
    Function("ceil(x)", _numeric(math.ceil), definition="-floor(-x)"),
    Function("sqrt(x)", _numeric(_sqrt)),
    Function("hypot(x, y)", _numeric(lambda x, y: _sqrt(x * x + y * y))),
    Function(
        "haversine(lat1, lon1, lat2, lon2)", _numeric(_haversine), "km", on_floats=_haversines
    ),
    Function("len(x)", _length, takes=Kind.LIST | Kind.OBJECT | Kind.TEXT),
    Function(
        "overlap(start1, end1, start2, end2)",
        _numeric(_overlap),
        "the length that they share",
        definition="max(0, min(end1, end2) - max(start1, start2))",
        on_integers=lambda a, b, c, d: np.maximum(0, np.minimum(b, d) - np.maximum(a, c)),
    ),
    Function(
        "minutes(time)",
        _minutes,
        "since midnight for '08:00', since 1970 for '2027-03-01T08:00'; do not mix the two",
        Kind.TEXT,
    ),
    Function("time(date)", _time, "in a SCHEDULE, counted from its `start`", Kind.TEXT),
]
FUNCTIONS = {function.name: function for function in _ALL}


def describe_functions() -> str:
    return ", ".join(f"`{x.usage}`{f' ({x.meaning})' if x.meaning else ''}" for x in _ALL)
