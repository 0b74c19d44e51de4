"""How time passes in a SEQUENCE spec: from the lists alone to every start and end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pydantic import StrictBool

from solver_mcp.expr import Bindings, Element, Expression, Kind, Known, Scope, Stop
from solver_mcp.expr.order import reads_ahead
from solver_mcp.expr.values import Number, text_of
from solver_mcp.primitives.base import Placement
from solver_mcp.primitives.fields import Site, SpecObject, Text


class SequenceFields(SpecObject):
    travel: Text | None = None
    start: Text | None = None
    closed: StrictBool = False
    duration: Text | None = None
    earliest: Text | None = None


class Leg(NamedTuple):
    origin: Stop
    target: Stop
    owner: Stop
    time: Number | None
    """None where the leg is forbidden."""

    @property
    def bindings(self) -> Bindings:
        return self.origin, self.owner, self.target, self.owner

    @property
    def placements(self) -> list[Placement]:
        return [(stop, self.owner) for stop in self[:2] if is_entity(stop)]

    @property
    def fact(self) -> str:
        return f"leg:{self.origin['id']}->{self.target['id']}"


class Wait(NamedTuple):
    """`later` starts at least `gap` after `earlier` ends."""

    rule: str
    earlier: Stop
    later: Stop
    gap: Number


@dataclass
class Route:
    owner: Stop
    stops: list[Stop]
    timed: int = 0
    """How many of the stops have their times."""


@dataclass
class Schedule(list[Placement]):
    """The placements, list by list and in order, with all that follows from them."""

    routes: list[Route]
    legs: list[Leg] = field(default_factory=list)
    without_duration: list[Placement] = field(default_factory=list)
    in_cycles: set[tuple[str, str, str]] = field(default_factory=set)
    """The waits that had to be given up, by rule and entity ids."""


class Clock:
    """The spec's `sequence`."""

    def __init__(self, fields: SequenceFields, site: Site) -> None:
        def read(key: str, scope: Scope, known: Known) -> Expression | None:
            source, wanted = getattr(fields, key), Kind.NUMERIC | Kind.NULL
            return source and site.knowing(known).expression(key, source, wanted, scope)

        self.closed = fields.closed
        self.travel = read("travel", Scope.LEG, Known.EARLIER_STOPS)
        self.start = read("start", Scope.VALUE, Known.DATA)
        self.duration = read("duration", Scope.PLACEMENT, Known.OWN_START)
        self.earliest = read("earliest", Scope.PLACEMENT, Known.EARLIER_STOPS)
        fields_of_time = self.travel, self.duration, self.earliest
        self.reads_ahead = any(each and reads_ahead(each.tree) for each in fields_of_time)
        self._values = site.data.values
        self._travel_time, self._duration = _span_of(self.travel), _span_of(self.duration)

    def schedule(
        self, lists: Sequence[Sequence[Element]], waits: Callable[[Schedule], Iterable[Wait]]
    ) -> Schedule:
        table = Schedule(list(map(self._route, self._values, lists)))
        table.extend((stop, route.owner) for route in table.routes for stop in route.stops)
        waiting: dict[str, list[Wait]] = defaultdict(list)
        for wait in waits(table):
            waiting[wait.later["id"]].append(wait)
        route_of = {stop["id"]: route for route in table.routes for stop in route.stops}
        for first in table.routes:
            # Each route here must be timed up to a stop for which the one before it waits.
            pending, busy = [(first, len(first.stops))], {id(first)}
            while pending:
                route, needed = pending[-1]
                if route.timed >= needed:
                    busy.remove(id(pending.pop()[0]))
                    continue
                own = waiting.get(route.stops[route.timed]["id"], [])
                blocked = (x for x in own if route_of[x.earlier["id"]].timed < _count(x.earlier))
                if (blocking := next(blocked, None)) is None:
                    self._time_next_stop(route, own, table)
                elif id(other := route_of[blocking.earlier["id"]]) in busy:
                    own[:] = [each for each in own if each is not blocking]
                    table.in_cycles.add(
                        (blocking.rule, blocking.earlier["id"], blocking.later["id"])
                    )
                else:
                    pending.append((other, _count(blocking.earlier)))
                    busy.add(id(other))
        return table

    def _route(self, value: Element, entities: Sequence[Element]) -> Route:
        stops = list(map(Stop, entities, range(len(entities))))
        for one, other in pairwise(stops):
            one.next, other.previous = other, one
        return Route(
            Stop(value, None, self.start.number((None, value)) if self.start else 0), stops
        )

    def _time_next_stop(self, route: Route, waits: Sequence[Wait], table: Schedule) -> None:
        owner, stop = route.owner, route.stops[route.timed]
        origin = stop.previous or Stop(owner.element, None, owner.start)
        earliest = self.earliest.number_or_null((stop, owner)) if self.earliest else 0
        arrival = self._arrival(origin, stop, owner, table)
        stop.start = max(arrival, earliest or 0, *(wait.earlier.end + wait.gap for wait in waits))
        if (duration := self._duration((stop, owner))) is None:
            table.without_duration.append((stop, owner))
        owner.end = stop.end = stop.start + (duration or 0)
        route.timed += 1
        if self.closed and stop.next is None:
            home = Stop(owner.element)
            owner.end = home.start = home.end = self._arrival(stop, home, owner, table)

    def _arrival(self, origin: Stop, target: Stop, owner: Stop, table: Schedule) -> Number:
        time = self._travel_time((origin, owner, target, owner))
        table.legs.append(Leg(origin, target, owner, time))
        return origin.end + (time or 0)


def is_entity(stop: object) -> bool:
    return isinstance(stop, Stop) and stop.index is not None


def as_schedule(placements: Sequence[Placement]) -> Schedule:
    assert isinstance(placements, Schedule), "a SEQUENCE problem places by Clock.schedule"
    return placements


def _count(stop: Stop) -> int:
    return (stop.index or 0) + 1


def _span_of(expression: Expression | None) -> Callable[[Bindings], Number | None]:
    """A length of time. It is remembered where it depends on the elements alone."""
    if expression is None:
        return lambda _: 0
    known: dict[tuple[int, ...], Number | None] = {}

    def span(bound: Bindings) -> Number | None:
        if (time := expression.number_or_null(bound)) is not None and time < 0:
            problem = f"a length of time cannot be negative, and this is {text_of(time)}"
            raise expression.failure(problem, bound, "Correct the data, or write max(0, ...).")
        return time

    def remembered(bound: Bindings) -> Number | None:
        if (key := tuple([id(each.element) for each in bound])) not in known:
            known[key] = span(bound)
        return known[key]

    return span if expression.is_ordered else remembered
