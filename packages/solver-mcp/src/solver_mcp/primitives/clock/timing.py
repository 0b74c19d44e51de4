"""Every step as early as it can be: along one list, and across lists that wait for each other."""

import math
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from copy import copy

from solver_mcp.expr import Stop
from solver_mcp.expr.values import Number
from solver_mcp.primitives.clock.fields import Fields
from solver_mcp.primitives.clock.hours import first_start
from solver_mcp.primitives.schedule import (
    ANY_TIME,
    Activity,
    Leg,
    Limit,
    Route,
    Schedule,
    Step,
    Wait,
    Windows,
)

_Arrival = tuple[Step, Number]


class Timer:
    """`crews` are the ids of entities that start together."""

    def __init__(
        self, fields: Fields, table: Schedule, waits: Iterable[Wait], crews: Iterable[Sequence[str]]
    ) -> None:
        self.fields, self.table = fields, table
        self.route_of = {stop["id"]: route for route in table.routes for stop in route.stops}
        self.waits: dict[str, list[Wait]] = defaultdict(list)
        for wait in filter(self._adds_to_the_order, waits):
            self.waits[wait.later["id"]].append(wait)
        self.partners: dict[str, list[Step]] = {}
        steps = (x for route in table.routes for x in route.steps if x.activity is Activity.WORK)
        work = {x.stop["id"]: x for x in steps if x.stop} if crews else {}
        for crew in crews:
            present = [name for name in crew if name in work]
            self.partners |= {x: [work[y] for y in present if y != x] for x in present}
        self._waiting = self.waits.keys() | self.partners.keys()
        self._outside: dict[str, tuple[Limit, list[Windows]]] = {}
        """What the other lists asked of an entity when all were last timed."""

    def time_all(self) -> None:
        walks = {route: _Walk(self._walk(route)) for route in self.table.routes}
        ready: dict[str, Number] = {}
        for first in self.table.routes:
            # Each route here must get to a point for which the one before it waits.
            pending, busy = [(first, math.inf)], {first}
            while pending:
                route, needed = pending[-1]
                if (walk := walks[route]).progress >= needed:
                    busy.remove(pending.pop()[0])
                elif not (need := self._need(walk, walks)):
                    self._go_on(walk, ready)
                elif (other := self.route_of[need[0]["id"]]) in busy:
                    self._give_up(walk.stop, need[2])
                else:
                    pending.append((other, need[1]))
                    busy.add(other)

    def time_alone(self, route: Route) -> None:
        """With the other lists as they are."""
        walk = _Walk(self._walk(route))
        while walk.progress < math.inf:
            floor, windows = self._outside[walk.stop["id"]]
            walk.start_at(first_start(max(walk.arrival, floor), *windows))  # type: ignore[arg-type]

    def _adds_to_the_order(self, wait: Wait) -> bool:
        is_shared = self.route_of[wait.earlier["id"]] is self.route_of[wait.later["id"]]
        return not (is_shared and wait.gap <= 0 and _point(wait.earlier) < _point(wait.later))

    def _need(
        self, walk: "_Walk", walks: dict[Route, "_Walk"]
    ) -> tuple[Stop, int, Wait | Step] | None:
        """An entity that is not far enough, how far its route must get, and why."""
        name = walk.stop["id"]
        needs: Iterable[tuple[Stop, int, Wait | Step]]
        if walk.is_ready:
            needs = ((x.stop, _point(x.stop) + 1, x) for x in self.partners.get(name, ()) if x.stop)
        else:
            needs = ((x.earlier, _point(x.earlier) + 2, x) for x in self.waits.get(name, ()))
        return next((x for x in needs if walks[self.route_of[x[0]["id"]]].progress < x[1]), None)

    def _give_up(self, stop: Stop, cause: Wait | Step) -> None:
        name = stop["id"]
        if isinstance(cause, Wait):
            self.waits[name] = [each for each in self.waits[name] if each is not cause]
            self.table.in_cycles.add((cause.rule, cause.earlier["id"], name))
        else:
            self.partners[name] = [each for each in self.partners[name] if each is not cause]
            self.table.deadlocked.add(name)

    def _go_on(self, walk: "_Walk", ready: dict[str, Number]) -> None:
        name, step = walk.stop["id"], walk.step
        floors = [wait.earlier.end + wait.gap for wait in self.waits.get(name, ())]
        if not walk.is_ready:
            ready[name] = step.start if step.is_held else max([walk.arrival, *floors])
            walk.is_ready = True
            return
        partners = self.partners.get(name, ())
        floors += [ready[each.stop["id"]] for each in partners if each.stop]
        windows = [each.windows for each in (step, *partners)]
        self._outside[name] = max(floors, default=-math.inf), windows
        walk.start_at(first_start(max([ready[name], *floors]), *windows))

    def _walk(self, route: Route) -> Generator[_Arrival, Number, None]:
        """It yields where an entity may have to wait for others, and is sent that one's start."""
        fields, owner = self.fields, route.owner
        route.legs, route.without_duration = [], []
        clock, last = owner.start, None
        for step in route.day():
            stop, length = step.stop, step.length
            if route.resumes is not None and not step.is_held:
                clock = max(clock, route.resumes)
            start = clock if step.windows is ANY_TIME else first_start(clock, step.windows)
            if stop and step.activity is Activity.WORK:
                opens = fields.earliest and fields.earliest.number_or_null((stop, owner))
                if (opens or 0) > start:
                    start = first_start(opens or 0, step.windows)
                if stop["id"] in self._waiting:
                    start = yield step, start
                stop.start = step.start if step.is_held else start
                if (duration := fields.duration_of((stop, owner))) is None:
                    route.without_duration.append(stop)
                length = duration or 0
                stop.end = step.end if step.is_held else start + length
            elif step.activity is Activity.LEG:
                origin = _leaving(last, owner, step.start if step.is_held else start)
                target, last = stop or Stop(owner.element), stop
                time = fields.travel_of((origin, owner, target, owner))
                route.legs.append(Leg(origin, target, owner, time))
                length = time or 0
                if not stop:
                    target.start = target.end = step.end if step.is_held else start + length
            if not step.is_held:
                step.start, step.end = start, start + length
            clock = max(clock, step.end) if step.activity is Activity.BREAK else step.end
        owner.end = clock


class _Walk:
    def __init__(self, arrivals: Generator[_Arrival, Number, None]) -> None:
        self._arrivals = arrivals
        self._reach(next(arrivals, None))

    @property
    def progress(self) -> float:
        """Two points for each stop: one for being ready to start it, and one for having done it."""
        return self._point + self.is_ready

    def start_at(self, time: Number) -> None:
        try:
            self._reach(self._arrivals.send(time))
        except StopIteration:
            self._reach(None)

    def _reach(self, arrival: _Arrival | None) -> None:
        self._point, self.is_ready = math.inf, False
        if arrival and (stop := arrival[0].stop):
            (self.step, self.arrival), self.stop, self._point = arrival, stop, _point(stop)


def _point(stop: Stop) -> int:
    return 2 * (stop.index or 0)


def _leaving(stop: Stop | None, owner: Stop, time: Number) -> Stop:
    if stop is None:
        return Stop(owner.element, None, time)
    if stop.end != time:
        stop = copy(stop)
        stop.end = time
    return stop
