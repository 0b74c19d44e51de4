"""Dropping the breaks that are waived, and placing those that nobody has placed."""

from solver_mcp.expr.values import Number
from solver_mcp.primitives.clock.departures import leave_late_alone
from solver_mcp.primitives.clock.timing import Timer
from solver_mcp.primitives.schedule import SKIPPED, Route

_MOST_TRIED = 12


def settle_breaks(timer: Timer, route: Route, first: int, limit: Number | None) -> None:
    """The steps before `first` are over; `limit` is the latest start."""
    given, start = route.places.copy(), route.owner.start
    for number, pause in enumerate(route.breaks):
        if pause.is_held or given[number] == SKIPPED:
            continue
        route.places[number] = SKIPPED
        timer.time_alone(route)
        if limit is not None and not route.is_waived(pause):
            leave_late_alone(timer, route, limit)
        is_waived, route.owner.start = route.is_waived(pause), start
        if not is_waived:
            place = given[number]
            route.places[number] = _best_place(timer, route, number, first) if place < 0 else place


def _best_place(timer: Timer, route: Route, number: int, first: int) -> int:
    """The fewest windows missed, then the earliest end, then the latest."""
    timer.time_alone(route)
    opens, closes = route.breaks[number].windows[0]
    ends = [route.owner.start, *(step.end for step in route.steps[:-1])]
    places = [x for x in range(first, len(ends)) if ends[x] <= closes] or [first]
    early = sum(ends[x] < opens for x in places)

    def harm(place: int) -> tuple[int, Number, int]:
        route.places[number] = place
        timer.time_alone(route)
        return sum(step.is_late for step in route.day()), route.owner.end, -place

    if first >= len(ends):
        return SKIPPED
    return min(places[max(0, early - 3) :][-_MOST_TRIED:], key=harm)
