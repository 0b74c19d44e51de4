"""All that a list does, from the checker's schedule."""

from collections.abc import Iterator

from solver_mcp.pictures.sketch import Activity, Step, as_float
from solver_mcp.primitives import schedule


def steps_of(route: schedule.Route, *, is_vehicle: bool) -> Iterator[Step]:
    """An arrival stands with whatever is done first at that place. A machine has none."""
    place, arrival = None, None
    for step in route.day():
        start, end = as_float(step.start), as_float(step.end)
        if step.activity is not schedule.Activity.LEG:
            entity = step.stop["id"] if step.stop else place
            yield Step(Activity[step.activity.name], entity, arrival, start, end)
            arrival = None
        elif is_vehicle:
            if place is None:
                yield Step(Activity.DEPARTURE, None, None, start, start)
            place, arrival = (step.stop["id"], end) if step.stop else (None, None)
            if place is None:
                yield Step(Activity.RETURN, None, end, end, end)
