"""What a list had begun by `freezeUntil`, and so keeps."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from solver_mcp.expr.values import Number
from solver_mcp.primitives.schedule import Activity, Route

Span = tuple[Number, Number]


class Record(NamedTuple):
    """The times that an earlier result gives, which need no longer follow from the spec."""

    work: Mapping[str, Span] = {}
    departures: Mapping[str, Number] = {}


@dataclass(frozen=True)
class Past:
    """Of one list."""

    start: Number
    resumes: Number
    """Nothing else begins before this."""
    stops: list[str]
    """Those begun, and the one that it is on its way to."""
    trips: list[int]
    work: dict[str, Span]
    steps: list[Span]
    breaks: dict[int, tuple[int, Span]]
    """By the break's number: its place and times."""
    return_step: int | None
    """The leg home, if that is the last leg begun."""
    trip_start: Number
    """When its last trip left."""

    @property
    def has_begun(self) -> bool:
        return bool(self.steps or self.breaks)


def past_of(route: Route, now: Number) -> Past:
    """A leg that takes no time commits a list to nothing."""
    day = route.day()
    begun = [x for x in day if x.start < now and (x.end > x.start or x.activity is Activity.WORK)]
    day = day[: next(x + 1 for x, y in enumerate(day) if y is begun[-1])] if begun else []
    steps = [step for step in day if step.activity is not Activity.BREAK]
    legs = [(place, x) for place, x in enumerate(steps) if x.activity is Activity.LEG]
    stops = [leg.stop for _, leg in legs if leg.stop]
    outward = [y for (_, x), (_, y) in pairwise(legs) if not x.stop]
    return Past(
        start=route.owner.start if day else now,
        resumes=max([now, *(step.end for step in day)]),
        stops=[stop["id"] for stop in stops],
        trips=[stop.trip or 0 for stop in stops],
        work={
            x.stop["id"]: (x.start, x.end) for x in steps if x.stop and x.activity is Activity.WORK
        },
        steps=[(step.start, step.end) for step in steps],
        breaks={
            number: (place, (pause.start, pause.end))
            for number, (pause, place) in enumerate(zip(route.breaks, route.places, strict=True))
            if any(step is pause for step in day)
        },
        return_step=legs[-1][0] if legs and not legs[-1][1].stop else None,
        trip_start=(outward or [x for _, x in legs[:1]])[-1].start if legs else now,
    )
