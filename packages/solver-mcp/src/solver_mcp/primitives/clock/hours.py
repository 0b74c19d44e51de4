"""Windows and breaks, from the ways in which people write them."""

import math
import re
from typing import Any, NamedTuple

from mcp_shared.contract import did_you_mean
from solver_mcp.expr.times import read_time
from solver_mcp.expr.values import EvaluationError, Items, Number, as_number, describe, text_of
from solver_mcp.primitives.schedule import ANY_TIME, Limit, Windows

MAX_WINDOWS, MAX_BREAKS = 100, 20
BREAK_KEYS = ("duration", "from", "to")

_RANGE = re.compile(r"\s+(?:-|to)\s+|\s*[\u2013\u2014]\s*|(?<!-\d\d)(?<!\d{4})(?<=[\dmM])-(?=\d)")
"""What parts two times. The hyphens within 2027-03-01 do not."""
_WINDOW_HINT = (
    'Write [[480, 720], [780, 1020]] or ["08:00-12:00", "13:00-17:00"]; null is any time.'
)
_BREAK_HINT = 'Write [{"duration": 30, "from": "12:00", "to": "13:30"}]; null is no break.'


class Break(NamedTuple):
    """They are kept in this order."""

    closes: Number
    opens: Number
    duration: Number


def as_windows(given: Any) -> Windows:
    """A window with neither end is left out, as when a sheet's columns for a second are empty."""
    if given is None:
        return ANY_TIME
    if type(given) is str:
        given = Items(re.split(r"[;,]", given))
    if type(given) is dict or (type(given) is Items and len(given) == 2 and _are_times(given)):
        given = Items([given])
    if type(given) is not Items or not 0 < len(given) <= MAX_WINDOWS:
        what = f"a list of {len(given)}" if type(given) is Items else describe(given)
        raise EvaluationError(f"1 to {MAX_WINDOWS} windows are needed, not {what}", _WINDOW_HINT)
    merged: list[tuple[Limit, Limit]] = []
    for opens, closes in sorted(set(map(_window, given)) - set(ANY_TIME)):
        if merged and opens <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(closes, merged[-1][1])
        else:
            merged.append((opens, closes))
    return tuple(merged) or ANY_TIME


def as_breaks(given: Any) -> tuple[Break, ...]:
    """A break without a duration is left out."""
    items = [] if given is None else [given] if type(given) is dict else given
    if not isinstance(items, list) or len(items) > MAX_BREAKS:
        what = f"a list of {len(items)}" if isinstance(items, list) else describe(given)
        raise EvaluationError(f"up to {MAX_BREAKS} breaks are needed, not {what}", _BREAK_HINT)
    return tuple(sorted(filter(None, map(_break, items))))


def first_start(ready: Number, *all_windows: Windows) -> Number:
    """The first time from `ready` on that suits each of the windows that are not yet over."""
    while True:
        waits = (next((x for x, y in own if ready <= y), ready) for own in all_windows)
        if (later := max(waits)) <= ready:
            return ready
        ready = later  # type: ignore[assignment]


def last_start(limit: Limit, windows: Windows) -> Limit:
    return next((min(limit, y) for x, y in reversed(windows) if x <= limit), limit)


def _are_times(items: Items) -> bool:
    return not any(type(x) in (Items, dict) or (type(x) is str and _is_range(x)) for x in items)


def _is_range(text: str) -> bool:
    return bool(_RANGE.search(text))


def _window(item: Any) -> tuple[Limit, Limit]:
    ends = item
    if item is None:
        return ANY_TIME[0]
    if type(item) is str:
        ends = _RANGE.split(item.strip())
    elif type(item) is dict and item.keys() <= {"from", "to"}:
        ends = [item.get("from"), item.get("to")]
    if not isinstance(ends, list) or len(ends) != 2:
        what = f"a list of {len(item)}" if type(item) is Items else describe(item)
        raise EvaluationError(f"a window is [from, to], not {what}", _WINDOW_HINT)
    opens = -math.inf if ends[0] is None else as_time(ends[0], _WINDOW_HINT)
    closes = math.inf if ends[1] is None else as_time(ends[1], _WINDOW_HINT)
    if closes < opens:
        problem = f"the window from {text_of(ends[0])} to {text_of(ends[1])} ends before it begins"
        raise EvaluationError(problem, "Past midnight, count on: 26:00 is 02:00 the next day.")
    return opens, closes


def _break(item: Any) -> Break | None:
    if type(item) is Items and len(item) == len(BREAK_KEYS):
        item = dict(zip(BREAK_KEYS, item, strict=True))
    if type(item) is not dict:
        raise EvaluationError(f"a break is an object, not {describe(item)}", _BREAK_HINT)
    for key in (key for key in item if key not in BREAK_KEYS):
        hint = did_you_mean(key, BREAK_KEYS) or _BREAK_HINT
        raise EvaluationError(f'a break has no key "{key}"', hint)
    if "duration" in item and item["duration"] is None:
        return None
    for key in (key for key in BREAK_KEYS if item.get(key) is None):
        raise EvaluationError(f'a break lacks its "{key}"', _BREAK_HINT)
    duration, opens, closes = (as_time(item[key], _BREAK_HINT) for key in BREAK_KEYS)
    if duration < 0:
        raise EvaluationError(f"a break cannot last {text_of(duration)}", _BREAK_HINT)
    if closes < opens:
        problem = f"a break cannot start from {text_of(item['from'])} to {text_of(item['to'])}"
        raise EvaluationError(problem, '"from" is its earliest start, and "to" its latest.')
    return Break(closes, opens, duration) if duration else None


def as_time(given: Any, hint: str) -> Number:
    try:
        return as_number(given)
    except EvaluationError:
        if type(given) is str and (time := read_time(given)) is not None:
            return time
    raise EvaluationError(f"{describe(given)} is no time", hint)
