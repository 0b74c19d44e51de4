"""When an entity can work: a week that repeats, less the times that are closed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from solver_mcp.expr.times import DAY, WEEK, read_time
from solver_mcp.expr.values import EvaluationError, Number, describe, simplest

Interval = tuple[Number, Number]

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = r"[a-z]{2,9}\.?"
_TIME = r"\d\d?(?::\d\d)?(?:\s*[ap]m)?"
_TO = r"\s*(?:-|\u2013|\bto\b)\s*"
_RANGE = re.compile(rf"[\s,;]*(?:({_TIME}){_TO}({_TIME})|({_DAY})(?:{_TO}({_DAY}))?)[\s,;]*")
WEEK_HINT = 'Write "Mon-Fri", or "Mon-Fri 08:00-12:00, 13:00-17:00; Sat 08:00-12:00".'


@dataclass(frozen=True)
class Calendar:
    """`closed` and `hours` are in order, and apart. Without `hours`, every week is all open."""

    closed: tuple[Interval, ...] = ()
    hours: tuple[Interval, ...] = ()
    """Counted from `monday`, and again after each `period`."""
    monday: Number = 0
    period: Number = 1

    def worked(self, time: Number) -> Number:
        """The open time up to then, from a point of its own."""
        begun = bisect_left(self.closed, (time,))
        if begun and time < self.closed[begun - 1][1]:
            return self._worked_at_closing[begun - 1]
        return self._by_week(time) - self._lost[begun]

    def end_of(self, start: Number, work: Number) -> Number:
        if not work:
            return start
        total = self.worked(start) + work
        total += self._lost[bisect_left(self._worked_at_closing, total)]
        if not self.hours:
            return total
        weeks = -(-total // self._weekly) - 1
        total -= weeks * self._weekly
        for opens, closes in self.hours:
            if total <= closes - opens:
                break
            total -= closes - opens
        return simplest(Fraction(self.monday + weeks * self.period + opens + total))

    def is_open(self, time: Number, *, just_before: bool = False) -> bool:
        def holds(intervals: tuple[Interval, ...], moment: Number) -> bool:
            find = bisect_left if just_before else bisect_right
            begun = find(intervals, moment, key=lambda each: each[0])
            return begun > find(intervals, moment, key=lambda each: each[1])

        in_week = (time - self.monday) % self.period or self.period * just_before
        return (not self.hours or holds(self.hours, in_week)) and not holds(self.closed, time)

    def _by_week(self, time: Number) -> Number:
        if not self.hours:
            return time
        weeks, rest = divmod(time - self.monday, self.period)
        return weeks * self._weekly + sum(max(0, min(rest, y) - x) for x, y in self.hours)

    @cached_property
    def _weekly(self) -> Number:
        return sum(closes - opens for opens, closes in self.hours)

    @cached_property
    def _lost(self) -> list[Number]:
        """To the closed times before each one, and to them all."""
        return [0, *accumulate(self._by_week(y) - self._by_week(x) for x, y in self.closed)]

    @cached_property
    def _worked_at_closing(self) -> list[Number]:
        return [self._by_week(x) - y for (x, _), y in zip(self.closed, self._lost, strict=False)]


def merged(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    found: list[Interval] = []
    for begins, ends in sorted(intervals):
        if found and begins <= found[-1][1]:
            found[-1] = found[-1][0], max(ends, found[-1][1])
        elif begins < ends:
            found.append((begins, ends))
    return tuple(found)


def read_week(text: str) -> tuple[Interval, ...]:
    """In minutes from Monday's midnight. Hours without days are daily, and may pass midnight."""
    shifts = [(DAY * day + x, DAY * day + y) for day, x, y in _shifts(text)]
    return merged((max(0, x - z), min(WEEK, y - z)) for x, y in shifts for z in (0, WEEK))


def _shifts(text: str) -> Iterator[tuple[int, Number, Number]]:
    fault = EvaluationError(f"{describe(text)} is no working week", WEEK_HINT)
    parts: list[tuple[list[int], list[Interval]]] = []
    rest = text.lower()
    while rest or not parts:
        if not (found := _RANGE.match(rest)):
            raise fault
        rest, (opens, closes, first, last) = rest[found.end() :], found.groups()
        if not parts or (first and parts[-1][1]):
            parts.append(([], []))
        if first:
            one, other = (_day(each, fault) for each in (first, last or first))
            parts[-1][0].extend((one + x) % 7 for x in range((other - one) % 7 + 1))
        else:
            begins, ends = (_clock(each, fault) for each in (opens, closes))
            parts[-1][1].append((begins, ends + DAY * (ends <= begins)))
        if ";" in found[0]:
            parts.append(([], []))
    for days, hours in parts:
        for day in days or range(7 * bool(hours)):
            yield from ((day, *each) for each in hours or [(0, DAY)])


def _day(word: str, fault: EvaluationError) -> int:
    for number, name in enumerate(_DAYS):
        if name.startswith(word.rstrip(".")):
            return number
    raise fault


def _clock(word: str, fault: EvaluationError) -> Number:
    if (minutes := read_time(f"{word}:00" if word.isdigit() else word)) is None or minutes > DAY:
        raise fault
    return minutes
