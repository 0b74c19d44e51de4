"""How time passes in a SEQUENCE spec: from lists, trips and places of breaks to every time."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from solver_mcp.expr import Element, Stop
from solver_mcp.expr.values import Number
from solver_mcp.primitives.clock.breaks import settle_breaks
from solver_mcp.primitives.clock.departures import leave_late
from solver_mcp.primitives.clock.fields import Fields, ReloadFields, SequenceFields
from solver_mcp.primitives.clock.past import Past, Record
from solver_mcp.primitives.clock.timing import Timer
from solver_mcp.primitives.fields import Site
from solver_mcp.primitives.schedule import (
    SKIPPED,
    UNPLACED,
    Activity,
    Route,
    Schedule,
    Step,
    Wait,
)

__all__ = ["Clock", "Pauses", "Record", "ReloadFields", "SequenceFields"]

_RETIMED_AT_MOST = 20_000
"""Stops in all, so that each list's breaks are placed knowing those of the lists before it."""


class Pauses(NamedTuple):
    """What is decided besides the lists."""

    reloads: Set[str] = frozenset()
    """The entities that begin a new trip."""
    breaks: Mapping[int, Sequence[int]] = {}
    """By value, as `Route.places`."""


class Clock(Fields):
    def __init__(self, fields: SequenceFields, reload: ReloadFields | None, site: Site) -> None:
        super().__init__(fields, reload, site)
        self._values = site.data.values
        self.pasts: Sequence[Past] = ()
        """By value, under `freezeUntil`. Each list must then begin with its past's stops."""

    def start_of(self, value: int) -> Number:
        start = self.start.number((None, self._values[value])) if self.start else 0
        if not self.pasts:
            return start
        return past.start if (past := self.pasts[value]).has_begun else max(start, past.start)

    def latest_start_of(self, value: int) -> Number:
        start, bound = self.start_of(value), (None, self._values[value])
        if not self.latest_start or (self.pasts and self.pasts[value].has_begun):
            return start
        return start if (x := self.latest_start.number_or_null(bound)) is None else max(start, x)

    def schedule(
        self,
        lists: Sequence[Sequence[Element]],
        pauses: Pauses,
        waits: Callable[[Schedule], Iterable[Wait]],
        crews: Sequence[Sequence[str]],
        record: Record | None = None,
    ) -> Schedule:
        table = Schedule([self._route(value, own, pauses) for value, own in enumerate(lists)])
        table.extend((stop, route.owner) for route in table.routes for stop in route.stops)
        limits = {
            route: limit
            for value, route in enumerate(table.routes if self.latest_start else ())
            if route.stops and (limit := self.latest_start_of(value)) > route.owner.start
        }
        if record:
            for route in table.routes:
                _hold(route, record, limits)
        timer = Timer(self, table, waits(table), crews)
        timer.time_all()
        for value, route in enumerate(table.routes):
            if route.breaks:
                is_news = UNPLACED in route.places and bool(timer.waits or timer.partners)
                settle_breaks(timer, route, self._steps_over(value), limits.get(route))
                timer.time_alone(route)
                if is_news and len(table) * len(table.routes) <= _RETIMED_AT_MOST:
                    timer.time_all()
        if self.breaks and (timer.waits or timer.partners):
            timer.time_all()
        if limits:
            leave_late(timer, limits)
        return table

    def _steps_over(self, value: int) -> int:
        return len(self.pasts[value].steps) if self.pasts else 0

    def _route(self, value: int, entities: Sequence[Element], pauses: Pauses) -> Route:
        owner = Stop(self._values[value], None, self.start_of(value))
        route = Route(owner, list(map(Stop, entities, range(len(entities)))))
        past = self.pasts[value] if self.pasts else None
        for one, other in pairwise(route.stops):
            one.next, other.previous = other, one
            other.trip = (one.trip or 0) + (self.reloads and _reloads_before(other, pauses, past))
        for trip in route.trips():
            self._add_trip(route, trip)
        if route.stops:
            due = self.breaks_of((None, owner))
            route.breaks = [Step(Activity.BREAK, None, ((y, x),), z) for x, y, z in due]
            given = [*pauses.breaks.get(value, ()), *[UNPLACED] * len(due)][: len(due)]
            first = self._steps_over(value)
            route.places = [
                x if x == SKIPPED or first <= x < len(route.steps) else UNPLACED for x in given
            ]
        if past:
            _resume(route, past, self.reloads)
        return route

    def _add_trip(self, route: Route, stops: Sequence[Stop]) -> None:
        owner, steps = route.owner, route.steps
        if steps:
            steps.append(Step(Activity.RELOAD, length=self.reload_duration_of((None, owner)) or 0))
        first = len(steps)
        for stop in stops:
            steps += (
                Step(Activity.LEG, stop),
                Step(Activity.WORK, stop, self.windows_of((stop, owner))),
            )
        releases = [self.release.number_or_null((x, None)) for x in stops] if self.release else []
        if known := [each for each in releases if each is not None]:
            steps[first].windows = ((max(known), math.inf),)
        if self.closed:
            steps.append(Step(Activity.LEG))


def _reloads_before(stop: Stop, pauses: Pauses, past: Past | None) -> bool:
    index = stop.index or 0
    if past and index < len(past.stops):
        return past.trips[index] > past.trips[index - 1]
    is_home = past and index == len(past.stops) and past.return_step is not None
    return bool(is_home) or stop["id"] in pauses.reloads


def _resume(route: Route, past: Past, reloads: bool) -> None:
    is_overrun = not reloads and len(route.stops) > len(past.stops)
    kept = past.steps[: past.return_step if is_overrun else None]
    for step, times in zip(route.steps, kept, strict=False):
        (step.start, step.end), step.is_held = times, True
    for number, (place, times) in past.breaks.items() if route.stops else ():
        pause = route.breaks[number]
        route.places[number], (pause.start, pause.end), pause.is_held = place, times, True
    route.resumes = past.resumes


def _hold(route: Route, record: Record, limits: dict[Route, Number]) -> None:
    if (name := route.owner["id"]) in record.departures:
        route.owner.start = record.departures[name]
        limits.pop(route, None)
    for step in route.steps:
        if step.stop and step.activity is Activity.WORK and step.stop["id"] in record.work:
            (step.start, step.end), step.is_held = record.work[step.stop["id"]], True
