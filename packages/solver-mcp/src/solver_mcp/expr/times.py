"""Clock times and dates in text, as minutes since midnight or since 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from dateutil.parser import parse

from solver_mcp.expr.values import Number, simplest, text_of

_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
_TWELVE_HOURS = re.compile(r"(0?[1-9]|1[0-2])(:[\d:]+)?\s*([ap])\.?m\.?", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)|^\d\d?[/-]([a-z]{3}|\d\d?)[/-]\d\d\b", re.IGNORECASE)
_NAMED_OFFSET = re.compile(r"(UTC|GMT)\s*[-+]")
"""dateutil reads UTC+3 as POSIX does, three hours behind."""
_LONGEST_DATE = 60
_DEFAULTS = datetime(2004, 1, 1), datetime(2008, 3, 3)

DAY = 24 * 60
WEEK = 7 * DAY
UNITS: dict[str, Number] = {"second": Fraction(1, 60), "minute": 1, "hour": 60, "day": DAY}
"""In minutes."""


class Epoch(NamedTuple):
    """What a SCHEDULE's times count from, and in; both as minutes."""

    origin: Number = 0
    unit: Number = 1

    @property
    def unit_name(self) -> str:
        return next(name for name, minutes in UNITS.items() if minutes == self.unit)

    def time_of(self, minutes: Number) -> Number:
        return simplest(Fraction(minutes - self.origin) / self.unit)

    def spell(self, time: Number, *, as_end: bool = False) -> str:
        """Where whole days are counted, it is a date; and an end is the last day of work."""
        minutes = self.origin + time * self.unit
        is_date = self.unit == DAY and not minutes % DAY
        try:
            since = timedelta(seconds=round(60 * minutes), days=-(is_date and as_end))
            moment = datetime(1970, 1, 1) + since
        except OverflowError:
            return text_of(time)
        spelled = moment.isoformat(timespec="seconds" if moment.second else "minutes")
        return spelled[:10] if is_date else spelled


class Time(NamedTuple):
    minutes: Number
    has_date: bool


def read_time(text: str) -> Number | None:
    """None unless it has exactly one reading."""
    return found[0].minutes if len(found := readings_of(text)) == 1 else None


def in_time_order(texts: Sequence[str]) -> list[Number] | None:
    """The minutes of each, if all are clock times or all are dates."""
    found = [() if text.isdigit() else readings_of(text) for text in texts]
    if any(len(each) != 1 or each[0].has_date != found[0][0].has_date for each in found):
        return None
    return [each[0].minutes for each in found]


@lru_cache(maxsize=2**16)
def readings_of(text: str) -> tuple[Time, ...]:
    """Several for the likes of 01/02/2027, and none for what is no time."""
    text = text.strip()
    if half := _TWELVE_HOURS.fullmatch(text):
        text = f"{int(half[1]) % 12 + 12 * (half[3].lower() == 'p')}{half[2] or ':00'}"
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = map(int, clock.groups("0"))
        return (Time(simplest(60 * hours + minutes + Fraction(seconds, 60)), False),)
    with suppress(ValueError):
        return (_since_1970(datetime.fromisoformat(text)),)
    if len(text) > _LONGEST_DATE or not _YEAR.search(text) or _NAMED_OFFSET.search(text):
        return ()
    # Whether the day, and whether the year, may come first.
    orders = (
        [(False, True)] if text[:4].isdigit() else [(False, False), (True, False), (False, True)]
    )
    found = set()
    try:
        for day, year in orders:
            one, other = (
                parse(text, default=default, dayfirst=day, yearfirst=year, tzinfos=_zone)
                for default in _DEFAULTS
            )
            if one != other:  # the text lacks a part, and the default filled it
                return ()
            found.add(_since_1970(one))
    except (ValueError, ArithmeticError):
        return ()
    return tuple(sorted(found))


def _zone(name: str | None, offset: int | None) -> timezone:
    if name and offset is None:
        raise ValueError(f"{name} names no one offset")
    return timezone(timedelta(seconds=offset or 0))


def _since_1970(moment: datetime) -> Time:
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return Time(simplest(Fraction(since // timedelta(microseconds=1), 60_000_000)), True)
