"""The trips, breaks and shifts of a SEQUENCE, as parts of a result."""

from typing import Any

from solver_mcp.primitives.schedule import Route, Schedule
from solver_mcp.results import Span, TakenBreak
from solver_mcp.results.scores import points
from solver_mcp.score import Scoring
from solver_mcp.spec import Problem


def itineraries_of(problem: Problem, scoring: Scoring) -> dict[str, Any]:
    """Each only where the spec has the feature."""
    clock, schedule = problem.clock, scoring.placements
    if not clock or not isinstance(schedule, Schedule):
        return {}
    routes, parts = {route.owner["id"]: route for route in schedule.routes}, dict[str, Any]()
    if clock.reloads:
        parts["trips"] = {
            x: [[y["id"] for y in trip] for trip in route.trips()] for x, route in routes.items()
        }
    if clock.breaks:
        parts["breaks"] = {name: _breaks(route) for name, route in routes.items()}
    if clock.latest_start or clock.pasts:
        owners = (route.owner for route in schedule.routes if route.stops)
        parts["shifts"] = {
            x["id"]: Span(start=points(-x.start), end=points(-x.end)) for x in owners
        }
    return parts


def _breaks(route: Route) -> list[TakenBreak]:
    places, taken = list(route.whereabouts()) if route.breaks else [], []
    for pause, place in zip(route.breaks, route.places, strict=True):
        if 0 <= place < len(places):
            (done, here), start, end = places[place], points(-pause.start), points(-pause.end)
            taken.append(
                TakenBreak(start=start, end=end, after=done["id"] if done else None, at=here["id"])
            )
    return sorted(taken, key=lambda each: each.start)
