"""The hard rules that the fields of `schedule` stand for."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Self

from solver_mcp.expr import Bindings, Stop
from solver_mcp.expr.values import Number, as_number, text_of
from solver_mcp.primitives.activities import Activities, Mode, timed
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.per_entity import PerEntityRule


class _Implicit(Rule):
    is_implicit = True
    activities: Activities

    @classmethod
    def of(cls, activities: Activities) -> Self:
        fields = CommonFields(id=cls.name, type=cls.name)
        rule = cls(fields, Site(cls.name, cls.name, activities.data))
        rule.activities = activities
        return rule


class NoDuration(_Implicit, PerEntityRule):
    name = "schedule.duration"

    def amount(self, placement: Bindings) -> int | None:
        return 1 if self.activities.duration.number_or_null(placement) is None else None


class _TimeLimit(_Implicit):
    needs_schedule = excuses_pins = True

    @abstractmethod
    def fault(self, stop: Stop, mode: Mode) -> tuple[Number, str] | None:
        """Its size, and what it is."""

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for stop, value in timed(placements):
            if fault := self.fault(stop, self.activities.mode(stop, value)):
                yield Match(fault[0], [(stop, value)], [fault[1]])

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        return self.is_broken(schedule)


class Starts(_TimeLimit):
    """Which times are starts at all. No engine gives another, but a caller may."""

    name = "schedule.step"

    def fault(self, stop: Stop, mode: Mode) -> tuple[Number, str] | None:
        if stop.start % self.activities.step:
            return 1, f"start:{text_of(stop.start)} is no multiple of step"
        if (
            mode.duration
            and mode.pauses
            and mode.calendar
            and not mode.calendar.is_open(stop.start)
        ):
            return 1, f"starts while closed:{self.activities.spell(stop.start)}"
        return None


class Earliest(_TimeLimit):
    name = "schedule.earliest"

    def fault(self, stop: Stop, mode: Mode) -> tuple[Number, str] | None:
        early = mode.earliest - stop.start
        is_early = early > 0 and mode.duration is not None
        return (early, f"earliest:{self.activities.spell(mode.earliest)}") if is_early else None


class Closed(_TimeLimit):
    name = "schedule.closed"

    def fault(self, stop: Stop, mode: Mode) -> tuple[Number, str] | None:
        if not (calendar := mode.calendar) or (mode.pauses and mode.duration):
            return None
        lost = stop.end - stop.start - calendar.worked(stop.end) + calendar.worked(stop.start)
        at_an_edge = calendar.is_open(stop.start) or calendar.is_open(stop.start, just_before=True)
        if lost or not at_an_edge:
            span = " to ".join(map(self.activities.spell, (stop.start, stop.end)))
            return lost or 1, f"closed for {text_of(lost)}:{span}"
        return None


class HorizonFields(CommonFields):
    horizon: Text


class Horizon(Rule):
    name = "schedule.horizon"
    is_implicit = needs_schedule = excuses_pins = True

    def __init__(self, fields: HorizonFields, site: Site) -> None:
        super().__init__(fields, site)
        self.latest = as_number(fields.horizon)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for stop, value in timed(placements):
            if stop.end > self.latest:
                yield Match(stop.end - self.latest, [(stop, value)], [f"end:{text_of(stop.end)}"])

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        return self.is_broken(schedule)


def implicit_limits(activities: Activities) -> Iterator[Rule]:
    no_duration = NoDuration.of(activities)
    no_duration.reads, no_duration.excuses_pins = [activities.duration], bool(activities.frozen)
    yield from (no_duration, Starts.of(activities), Earliest.of(activities))
    if activities.has_calendars:
        yield Closed.of(activities)
    if activities.horizon is not None:
        name, latest = Horizon.name, text_of(activities.horizon)
        yield Horizon(
            HorizonFields(id=name, type=name, horizon=latest), Site(name, name, activities.data)
        )
