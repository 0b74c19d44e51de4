"""The built-in functions. `if` is lazy, so it belongs to the compiler."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import lru_cache
from typing import Any

from solver_mcp.expr.kinds import Kind
from solver_mcp.expr.values import EvaluationError, Items, Number, as_number, describe, simplest

ROOT_DIGITS = 15
EARTH_RADIUS_KM = 6371

_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
_TWELVE_HOURS = re.compile(r"(0?[1-9]|1[0-2])(:[\d:]+)?\s*([ap])\.?m\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Function:
    """Every function gives a number."""

    usage: str
    compute: Callable[..., Number]
    fewest: int = 1
    most: int | None = 1
    takes: Kind = Kind.NUMERIC


def _numeric(compute: Callable[..., Any]) -> Callable[..., Number]:
    def apply(*arguments: Any) -> Number:
        result = compute(*map(as_number, arguments))
        return result if type(result) is int else simplest(result)

    return apply


def _extreme(choose: Callable[[Iterable[Number]], Number]) -> Callable[..., Number]:
    def apply(*arguments: Any) -> Number:
        items = arguments[0] if len(arguments) == 1 and type(arguments[0]) is Items else arguments
        if not items:
            raise EvaluationError("an empty list has no least or greatest item")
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


def _overlap(start: Number, end: Number, other_start: Number, other_end: Number) -> Number:
    return max(0, min(end, other_end) - max(start, other_start))


def _length(value: Any) -> int:
    if type(value) not in (Items, dict, str):
        raise EvaluationError(f"{describe(value)} has no length")
    return len(value)


def _minutes(value: Any) -> Number:
    minutes = read_time(value.strip()) if type(value) is str else None
    if minutes is None:
        hint = "Write times so, with the year first in a date." if type(value) is str else ""
        problem = f"{describe(value)} is not a time like 08:00 or 2025-03-01T08:00"
        raise EvaluationError(problem, hint)
    return minutes


@lru_cache(maxsize=2**16)
def read_time(text: str) -> Number | None:
    if half := _TWELVE_HOURS.fullmatch(text):
        text = f"{int(half[1]) % 12 + 12 * (half[3].lower() == 'p')}{half[2] or ':00'}"
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = map(int, clock.groups("0"))
        return simplest(60 * hours + minutes + Fraction(seconds, 60))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return simplest(Fraction(since // timedelta(microseconds=1), 60_000_000))


FUNCTIONS = {
    "abs": Function("abs(x)", _numeric(abs)),
    "min": Function(
        "min(x, y, ...) or min(list)", _extreme(min), 1, None, Kind.NUMERIC | Kind.LIST
    ),
    "max": Function(
        "max(x, y, ...) or max(list)", _extreme(max), 1, None, Kind.NUMERIC | Kind.LIST
    ),
    "round": Function("round(x)", _numeric(lambda x: (2 * x + 1) // 2)),
    "floor": Function("floor(x)", _numeric(math.floor)),
    "ceil": Function("ceil(x)", _numeric(math.ceil)),
    "sqrt": Function("sqrt(x)", _numeric(_sqrt)),
    "hypot": Function("hypot(x, y)", _numeric(lambda x, y: _sqrt(x * x + y * y)), 2, 2),
    "haversine": Function("haversine(lat1, lon1, lat2, lon2)", _numeric(_haversine), 4, 4),
    "len": Function("len(x)", _length, takes=Kind.LIST | Kind.OBJECT | Kind.TEXT),
    "overlap": Function("overlap(start1, end1, start2, end2)", _numeric(_overlap), 4, 4),
    "minutes": Function("minutes(time)", _minutes, takes=Kind.TEXT),
}
