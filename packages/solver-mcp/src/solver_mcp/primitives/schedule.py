"""The lists of a SEQUENCE with all their times, as rules read them. `clock` works those out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from solver_mcp.expr import Bindings, Stop
from solver_mcp.expr.values import Number
from solver_mcp.primitives.base import Placement

Limit = Number | float
"""A time, or an infinity where there is no limit."""
Windows = tuple[tuple[Limit, Limit], ...]
"""In order, and apart."""

ANY_TIME: Windows = ((-math.inf, math.inf),)
UNPLACED, SKIPPED = -2, -1
"""In place of the step that a break precedes: left to the clock, or not taken."""


class Leg(NamedTuple):
    origin: Stop
    """Its `end` is when the leg begins."""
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


class Activity(Enum):
    LEG = auto()
    WORK = auto()
    RELOAD = auto()
    BREAK = auto()


@dataclass(slots=True)
class Step:
    """One thing that a list does. Two in a row never overlap."""

    activity: Activity
    stop: Stop | None = None
    """The entity worked on, or that a leg leads to. None for the list's own place."""
    windows: Windows = ANY_TIME
    """For its start. One that misses them all starts as soon as it can."""
    length: Number = 0
    """Of a reload or a break."""
    is_held: bool = False
    """Whether its times are given, rather than worked out."""
    start: Number = 0
    end: Number = 0

    @property
    def is_late(self) -> bool:
        return self.start > self.windows[-1][1]


@dataclass(eq=False)
class Route:
    owner: Stop
    stops: list[Stop]
    steps: list[Step] = field(default_factory=list)
    """Without the breaks."""
    breaks: list[Step] = field(default_factory=list)
    """All that the list is due, taken or not."""
    places: list[int] = field(default_factory=list)
    """For each break, the step that it precedes, or SKIPPED."""
    resumes: Number | None = None
    """Under `freezeUntil`, no step that is not held begins before this."""
    legs: list[Leg] = field(default_factory=list)
    without_duration: list[Stop] = field(default_factory=list)

    def day(self) -> list[Step]:
        """The steps, with the breaks that are taken among them."""
        steps = self.steps.copy() if self.breaks else self.steps
        for place, number in sorted(((x, y) for y, x in enumerate(self.places)), reverse=True):
            if 0 <= place < len(self.steps):
                steps.insert(place, self.breaks[number])
        return steps

    def trips(self) -> list[list[Stop]]:
        return [list(stops) for _, stops in groupby(self.stops, lambda stop: stop.trip)]

    def is_waived(self, pause: Step) -> bool:
        """For a break that is not taken."""
        return not self.owner.start <= pause.windows[-1][1] < self.owner.end

    def whereabouts(self) -> Iterator[tuple[Stop | None, Stop]]:
        """Before each step: the last entity that is done, and where the vehicle stands."""
        done, here = None, self.owner
        for step in self.steps:
            yield done, here
            done = step.stop if step.activity is Activity.WORK else done
            here = step.stop or self.owner


@dataclass
class Schedule(list[Placement]):
    """The placements, list by list and in order, with all that follows from them."""

    routes: list[Route]
    in_cycles: set[tuple[str, str, str]] = field(default_factory=set)
    """The waits that had to be given up, by rule and entity ids."""
    deadlocked: set[str] = field(default_factory=set)
    """The entities that had to give up waiting for a partner."""

    @property
    def legs(self) -> list[Leg]:
        return [leg for route in self.routes for leg in route.legs]


def is_entity(stop: object) -> bool:
    return isinstance(stop, Stop) and stop.index is not None


def as_schedule(placements: Sequence[Placement]) -> Schedule:
    assert isinstance(placements, Schedule), "a SEQUENCE problem places by Clock.schedule"
    return placements
