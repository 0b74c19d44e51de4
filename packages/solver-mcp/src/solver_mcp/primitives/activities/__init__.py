"""How time passes in a SCHEDULE spec: from each entity's value and start to its end."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple

from mcp_shared.contract import InvalidInput, did_you_mean
from solver_mcp.expr import VALUES, Bindings, Element, Expression, Kind, Known, Stop, Vocabulary
from solver_mcp.expr.expression import evaluation_failure
from solver_mcp.expr.times import DAY, UNITS, WEEK, Epoch, readings_of
from solver_mcp.expr.values import (
    EvaluationError,
    Items,
    Number,
    as_number,
    describe,
    key_of,
    simplest,
    text_of,
    text_of_key,
)
from solver_mcp.primitives.activities.calendars import Calendar, Interval, merged, read_week
from solver_mcp.primitives.base import Placement
from solver_mcp.primitives.fields import Site, SpecObject, Text

_FIRST_MONDAY = 4 * DAY
_LOOKS_DATED = 10**7
"""In minutes since 1970, that is 1989."""
_NEARBY_STEPS, _NEARBY_WEEKS = 500, 10
_FINEST, _LATEST = Fraction(1, 1000), 10**10
_DAYS_OR_HOURS = re.compile(r"\s*((mo|tu|we|th|fr|sa|su)|\d)[\w\s:,;.\u2013-]*", re.IGNORECASE)
_DATE_HINT = "Write a date as 2027-03-01, 2027-03-01T08:00 or 1 Mar 2027."


class ScheduleFields(SpecObject):
    duration: Text
    earliest: Text | None = None
    closed: Text | list[Any] | None = None
    week: Text | None = None
    holidays: Text | list[Any] | None = None
    pauses: Text | None = None
    step: Text | None = None
    horizon: Text | None = None
    start: Text | None = None
    unit: str | None = None


class Mode(NamedTuple):
    """What an entity's value means for its times. A null `duration` forbids that value."""

    duration: Number | None
    earliest: Number = 0
    calendar: Calendar | None = None
    pauses: bool = False

    def end(self, start: Number) -> Number:
        work = self.duration or 0
        return self.calendar.end_of(start, work) if self.calendar and self.pauses else start + work


@dataclass
class Timetable(list[Placement]):
    """The placements, each entity a Stop with its times."""

    activities: "Activities"

    def within_reach(self, evaluate: Callable[[Placement], object]) -> Sequence[Placement]:
        """Less those past the horizon that cannot be evaluated, as a list of prices ends there."""
        horizon, kept = self.activities.horizon, []
        for stop, value in timed(self):
            with suppress(InvalidInput):
                if horizon is not None and stop.end > horizon:
                    evaluate((stop, value))
                kept.append((stop, value))
        return kept

    def starts_to_try(self, mode: Mode, near: Number) -> list[Number]:
        """Those that touch another entity or an open time, then the steps around; nearest first."""
        activities, work, calendar = (
            self.activities,
            mode.duration or 0,
            mode.calendar or Calendar(),
        )
        edges = {mode.earliest, *(time for x, _ in timed(self) for time in (x.start, x.end))}
        edges |= {time for interval in calendar.closed for time in interval}
        weeks = (max(edges) - calendar.monday) // calendar.period
        mondays = (
            calendar.monday + (weeks + x) * calendar.period for x in range(-_NEARBY_WEEKS, 2)
        )
        edges |= {monday + opens for monday in mondays for opens, _ in calendar.hours}
        touching = {activities.in_steps(time - x) for time in edges for x in (0, work)}
        middle, last = activities.in_steps(near), 2 * max(touching) - activities.first_step + 1
        around = range(middle - _NEARBY_STEPS, min(max(last, middle), middle + _NEARBY_STEPS) + 1)
        steps = (
            x for each in (touching, around) for x in sorted(each, key=lambda x: abs(x - middle))
        )
        return [activities.at(x) for x in dict.fromkeys(steps) if x >= activities.first_step]


def as_timetable(placements: Sequence[Placement]) -> Timetable:
    assert isinstance(placements, Timetable), "a SCHEDULE problem places by Activities.timetable"
    return placements


def timed(placements: Sequence[Placement]) -> list[tuple[Stop, Element]]:
    return [(entity, value) for entity, value in placements if isinstance(entity, Stop)]


def read_epoch(fields: ScheduleFields, site: Site) -> Epoch | None:
    units = ", ".join(f"{name}s" for name in UNITS)
    if fields.start is None:
        if fields.unit is not None:
            message = "unit has no effect without start, the date of time 0."
            site.warn("unused_field", "unit", message, 'Add "start": "2027-03-01".')
        return None
    found, word = readings_of(fields.start), (fields.unit or "").strip().lower()
    if len(found) != 1 or not found[0].has_date:
        message = f"start is the date of time 0, and {describe(fields.start)} is no clear date."
        site.error("invalid_type", "start", message, _DATE_HINT)
    elif re.search(r":\d\d\s*(Z|[-+]\d\d:?\d*)$", fields.start.strip()):
        message = "start cannot have a time zone, as days and hours are those of one clock."
        site.error("invalid_type", "start", message, "Give every date in local time, without one.")
    if not (unit := UNITS.get(word.removesuffix("s"))):
        message = f"With start, unit must say what durations count: {units}."
        site.error("missing_field", "unit", message, did_you_mean(word, units.split(", ")))
    return Epoch(found[0].minutes if found else 0, unit or 1)


class Activities:
    """The spec's `schedule`."""

    def __init__(self, fields: ScheduleFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        self.data, self.fields = site.data, fields
        self._epoch = site.data.epoch or Epoch()
        self._modes: dict[tuple[str, str], Mode] = {}
        self.counts_from_1970 = False
        """Whether it has read a date, although the spec has no `start`."""
        self._calendar = cache(self._read_calendar)
        self.frozen: Mapping[str, Number] = {}
        """The start of each entity that has begun, by id."""
        self.duration = site.expression("duration", fields.duration, Kind.NUMERIC | Kind.NULL)
        self._earliest = self._field("earliest", site, Kind.NUMERIC | Kind.TEXT)
        self._closed = self._field("closed", site, Kind.LIST | Kind.TEXT)
        self._holidays = self._field("holidays", site, Kind.LIST | Kind.TEXT)
        self._week = self._field("week", site, Kind.TEXT)
        self._pauses = self._field("pauses", site, Kind.BOOLEAN)
        self.expressions: Sequence[Expression] = site.compiled
        step = self._number("step", site, as_number)
        self.step: Number = 1 if step is None else step
        self.horizon = self._number("horizon", site, lambda x: self.read_time(x, as_end=True))
        if not _FINEST <= self.step <= _LATEST:
            message = f"step must be from {text_of(_FINEST)} to {_LATEST:,}."
            site.error("invalid_type", "step", message, "Leave it out for 1.")
        if fields.holidays is not None and fields.week is None:
            message = "holidays are days off for whatever has a week, and there is no week."
            site.error("missing_field", "week", message, 'Add "week": "Mon-Sun", or use closed.')

    @property
    def has_calendars(self) -> bool:
        return self.fields.closed is not None or self.fields.week is not None

    @cached_property
    def epoch(self) -> Epoch | None:
        """For spelling times as dates. Without `start`, an `earliest` may count from 1970."""
        return self.data.epoch or (self._epoch if self.first_start > _LOOKS_DATED else None)

    @cached_property
    def first_start(self) -> Number:
        """The least `earliest`, before which no start is chosen."""
        if self.fields.earliest is None:
            return 0
        placements: Iterable[Bindings] = ((x, None) for x in self.data.entities)
        if any(each.slots & VALUES for each in self.expressions if each.key is self._earliest):
            every = ((x, y) for x in self.data.entities for y in self.data.values)
            placements = (x for x in every if self.duration.number_or_null(x) is not None)
        return min(map(self._earliest_of, placements), default=0)

    @cached_property
    def first_step(self) -> int:
        """The first start that may be chosen, in steps."""
        return self.in_steps(self.first_start)

    def resumed(self, data: Vocabulary, begun: Mapping[str, Number], now: Number) -> "Activities":
        """`data` pins those that have begun, with these starts. No other starts before now."""
        other = copy(self)
        other.data, other.frozen = data, begun
        other.first_step = max(self.first_step, self.in_steps(now))
        return other

    def mode(self, entity: Element, value: Element) -> Mode:
        if (key := (entity["id"], value["id"])) not in self._modes:
            self._modes[key] = self._read_mode((entity, value))
        return self._modes[key]

    def timetable(self, starts: Iterable[tuple[Element, Element, Number]]) -> Timetable:
        table = Timetable(self)
        for entity, value, start in starts:
            stop = Stop(entity, None, self.frozen.get(entity["id"], start))
            stop.end = self.mode(entity, value).end(stop.start)
            table.append((stop, value))
        return table

    def in_steps(self, start: Number) -> int:
        return math.ceil(Fraction(start) / self.step)

    def at(self, steps: int) -> Number:
        time = steps * self.step
        return time if isinstance(time, int) else simplest(time)

    def spell(self, time: Number) -> str:
        return self.epoch.spell(time) if self.epoch else text_of(time)

    def read_time(self, given: Any, *, as_end: bool = False) -> Number:
        """A number, a date or a clock time. As an end, a date without a time is all that day."""
        with suppress(EvaluationError):
            if -_LATEST <= (number := as_number(given)) <= _LATEST:
                return number
        found = readings_of(given) if type(given) is str else ()
        if len(found) != 1 or (self.data.epoch and not found[0].has_date):
            problem = "is an ambiguous date" if len(found) > 1 else "is no number and no date"
            raise EvaluationError(f"{describe(given)} {problem}", _DATE_HINT)
        self.counts_from_1970 |= found[0].has_date and not self.data.epoch
        whole_day = as_end and found[0].has_date and ":" not in given
        return self._epoch.time_of(found[0].minutes + DAY * whole_day)

    def _field(self, key: str, site: Site, wanted: Kind) -> Callable[[Bindings], Hashable]:
        """A list, a date or a week may stand as it is, in place of an expression."""
        source = getattr(self.fields, key)
        is_literal = not isinstance(source, str) or (
            _DAYS_OR_HOURS.fullmatch(source) if key == "week" else readings_of(source)
        )
        if not is_literal or (isinstance(source, str) and source.isdigit()):
            return site.expression(key, source, wanted | Kind.NULL).key
        literal = key_of(Items(source) if isinstance(source, list) else source)
        return lambda _: literal

    def _number(self, key: str, site: Site, read: Callable[[str], Number]) -> Number | None:
        try:
            return None if (source := getattr(self.fields, key)) is None else read(source)
        except EvaluationError as fault:
            site.error("invalid_type", key, f"{key}: {fault}.", fault.hint)
            return None

    def _read_mode(self, placement: Bindings) -> Mode:
        if (duration := self.duration.number_or_null(placement)) is None:
            return Mode(None)
        if not 0 <= duration <= _LATEST:
            problem = f"a duration must be from 0 to {_LATEST:,}, and this is {text_of(duration)}"
            raise self.duration.failure(problem, placement, "Correct the data.")
        week, closed = self._week(placement), self._closed(placement)
        holidays = week and self._holidays(placement)
        with _reading("schedule", placement):
            calendar = self._calendar(week, closed, holidays)
        pauses = calendar is not None and self._pauses(placement) == key_of(True)
        return Mode(duration, self._earliest_of(placement), calendar, pauses)

    def _earliest_of(self, placement: Bindings) -> Number:
        given = self._earliest(placement)
        with _reading("schedule.earliest", placement):
            return 0 if given is None else self.read_time(given)

    def _read_calendar(self, week: Any, closed: Any, holidays: Any) -> Calendar | None:
        intervals = merged([*self._intervals(closed), *self._intervals(holidays)])
        is_dated = week is not None or (intervals and intervals[0][0] > _LOOKS_DATED)
        if is_dated and not self.epoch:
            problem = "a week or a date means nothing until time 0 has a date"
            raise EvaluationError(problem, 'Add "start": "2027-03-01" and a "unit" to schedule.')
        if week is None:
            return Calendar(intervals) if intervals else None
        length = Epoch(0, self._epoch.unit).time_of
        hours = tuple((length(x), length(y)) for x, y in read_week(text_of_key(week)))
        return Calendar(intervals, hours, self._epoch.time_of(_FIRST_MONDAY), length(WEEK))

    def _intervals(self, given: Any) -> Iterator[Interval]:
        """Of `[from, to]`, "from to to" and whole days."""
        is_list = type(given) is tuple and given[0] is list
        for item in given[1] if is_list else filter(None, [given]):
            ends: Any = item[1] if type(item) is tuple and item[0] is list else ()
            if type(item) is str:
                ends = re.split(r"\s+(?:to|-|\u2013)\s+|\.\.", item)
                ends *= 1 + (len(ends) == 1 and ":" not in item and bool(readings_of(item)))
            hint = 'List each as [from, to], or a day as "2027-12-24": [[10, 12], [30, 35]].'
            if len(ends) != 2:
                raise EvaluationError(f"the closed time {text_of_key(item)} lacks two ends", hint)
            begins, end = self.read_time(ends[0]), self.read_time(ends[1], as_end=True)
            if end < begins:
                raise EvaluationError(f"the closed time {text_of_key(item)} runs backwards", hint)
            yield begins, end


@contextmanager
def _reading(path: str, placement: Bindings) -> Iterator[None]:
    try:
        yield
    except EvaluationError as fault:
        raise evaluation_failure("schedule", path, str(fault), placement, fault.hint) from None
