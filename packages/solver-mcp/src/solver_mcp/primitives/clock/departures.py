"""Leaving as late as a list can, without ending any later or missing a window or a break."""

import math
from collections.abc import Mapping

from solver_mcp.expr.values import Number
from solver_mcp.primitives.clock.hours import last_start
from solver_mcp.primitives.clock.timing import Timer
from solver_mcp.primitives.schedule import Activity, Limit, Route, Step


def leave_late(timer: Timer, limits: Mapping[Route, Number]) -> None:
    """All lists have their earliest times. `limits` holds the latest starts."""
    if timer.fields.reads_time:
        for route, limit in limits.items():
            leave_late_alone(timer, route, limit)
    else:
        caps: dict[str, Limit] = {}
        while True:
            latest = {route: _latest_starts(route, caps) for route in timer.table.routes}
            if caps == (caps := _caps(timer, latest)):
                break
        for route, limit in limits.items():
            route.owner.start = min(limit, latest[route][-1][1])  # type: ignore[assignment]
    timer.time_all()


def leave_late_alone(timer: Timer, route: Route, limit: Number) -> None:
    """An entity that is tied to other lists keeps its start."""
    tied = timer.partners.keys() | {x.earlier["id"] for y in timer.waits.values() for x in y}
    caps = {stop["id"]: stop.start for stop in route.stops if stop["id"] in tied}
    if timer.fields.reads_time:
        route.owner.start = _bisected(timer, route, limit, caps)
    else:
        route.owner.start = min(limit, _latest_starts(route, caps)[-1][1])  # type: ignore[assignment]
    timer.time_alone(route)


def _latest_starts(route: Route, caps: Mapping[str, Limit]) -> list[tuple[Step, Limit]]:
    """From the last step to the first."""
    found: list[tuple[Step, Limit]] = []
    limit: Limit = route.owner.end
    for step in reversed(route.day()):
        limit -= step.end - step.start
        if step.stop and step.activity is Activity.WORK:
            limit = min(limit, caps.get(step.stop["id"], limit))
        limit = step.start if step.is_held else max(step.start, last_start(limit, step.windows))
        found.append((step, limit))
    return found


def _caps(timer: Timer, latest: Mapping[Route, list[tuple[Step, Limit]]]) -> dict[str, Limit]:
    """The latest starts that partners, and those who wait for an entity, leave it."""
    starts = {
        step.stop["id"]: limit
        for steps in latest.values()
        for step, limit in steps
        if step.stop and step.activity is Activity.WORK
    }
    caps = {
        name: min((starts[x.stop["id"]] for x in partners if x.stop), default=math.inf)
        for name, partners in timer.partners.items()
    }
    for _, earlier, later, gap in (wait for waits in timer.waits.values() for wait in waits):
        cap = starts[later["id"]] - gap - (earlier.end - earlier.start)
        caps[earlier["id"]] = min(cap, caps.get(earlier["id"], cap))
    return caps


def _bisected(timer: Timer, route: Route, limit: Number, caps: Mapping[str, Number]) -> Number:
    """Where lengths of time depend on the time, only trying tells. It tries whole units."""
    owner = route.owner
    start, end = owner.start, owner.end
    closes = [(step, max(step.start, step.windows[-1][1])) for step in route.day()]

    def is_harmless(departure: Number) -> bool:
        owner.start = departure
        timer.time_alone(route)
        is_kept = all(stop.start <= caps.get(stop["id"], stop.start) for stop in route.stops)
        return is_kept and owner.end <= end and all(step.start <= last for step, last in closes)

    if is_harmless(limit):
        return limit
    low, high = 0, math.ceil(min(limit, end) - start)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if is_harmless(start + middle) else (low, middle)
    return start + low
