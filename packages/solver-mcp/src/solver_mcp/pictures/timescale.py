"""A spec's times as people read them."""

from bisect import bisect_right
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

DAY = 24 * 60
_FIRST_DATE, _LAST_DATE = 366 * DAY, 10**9
_EPOCH = datetime(1970, 1, 1)


class When(NamedTuple):
    """In minutes, if the spec has a clock."""

    start: float
    end: float
    is_whole_days: bool = False
    """If so, it ends at the midnight after its last day."""


class Timescale(BaseModel):
    """Minutes count from midnight or, if they are very many, from 1970."""

    origin: float = 0
    unit: float = 1
    """A SCHEDULE's time 0 and its unit, as minutes."""
    offsets: list[tuple[float, float]] = []
    """If the spec's times have time zones: from when each offset from UTC holds."""

    def minutes(self, time: float) -> float:
        return self.origin + time * self.unit

    def local(self, minutes: float) -> float:
        """On the clock in which the spec was written."""
        if not self.offsets or not is_dated(minutes):
            return minutes
        latest = bisect_right(self.offsets, minutes, key=lambda each: each[0])
        return minutes + self.offsets[max(0, latest - 1)][1]


def is_readable(minutes: float) -> bool:
    return 0 <= minutes < _LAST_DATE


def is_dated(minutes: float) -> bool:
    return _FIRST_DATE <= minutes < _LAST_DATE


def moment(minutes: float) -> datetime:
    return _EPOCH + timedelta(0, round(60 * minutes))


def clock_text(minutes: float) -> str:
    """Without a date, the days since the first are added: "01:30 +1d"."""
    days, rest = divmod(round(60 * minutes) // 60, DAY)
    return f"{rest // 60:02}:{rest % 60:02}" + f" +{days}d" * (days > 0 and not is_dated(minutes))


def date_text(minutes: float) -> str:
    day = moment(minutes)
    return f"{day:%a} {day.day} {day:%b}"
