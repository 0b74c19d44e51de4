"""The classic problems that a SEQUENCE spec may be, in whole numbers, for their own engines."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Whole = NDArray[np.int64]
Lists = list[list[int]]
"""Each value's entities, in order. An entity that is in none is unassigned."""

RELOAD = -1
"""Stands between two trips, in the lists of a fleet that reloads."""

NEVER = 2**40
"""A leg or a duration that is forbidden, or a limit that does not exist. Sums stay below it."""


@dataclass(frozen=True)
class Tour:
    """One list that holds every stop, at the least sum of legs."""

    legs: Whole
    """From node to node; not negative, perhaps asymmetric. The last node is the list's owner.
    Where the list is open, the way back to the owner costs 0."""


@dataclass(frozen=True)
class Changeovers:
    """What a machine needs between two operations. It may do that before the second is ready."""

    families: Whole
    """By operation."""
    times: Whole
    """By machine, family before and family after; not negative. The last family is no operation:
    it stands at time 0 before the first, and after the last it counts towards the makespan."""


@dataclass(frozen=True)
class Shop:
    """Operations on machines, each as early as it can start, at the least makespan."""

    durations: Whole
    """By operation and machine; NEVER where it may not run. It may be 0."""
    releases: Whole
    """By operation and machine: the earliest start there."""
    precedences: Whole
    """Rows of (before, after, gap), the gap not negative. They form no cycle."""
    changeovers: Changeovers | None = None


@dataclass(frozen=True)
class Profile:
    """From node to node: the stops, then the depots. A forbidden leg is NEVER in both."""

    costs: Whole
    times: Whole
    """From the start of service at one node to the arrival at the next."""


@dataclass(frozen=True, order=True)
class Vehicle:
    profile: int
    first_node: int
    last_node: int
    """An open route ends at a depot of its own, which costs nothing to reach."""
    start: int
    latest_end: int
    capacities: tuple[int, ...]
    fixed_cost: int
    """Paid when it has a stop."""
    column: int = 0
    """Of the fleet's tolls."""
    reload_time: int = 0
    most_trips: int = 1
    latest_start: int = 0
    longest: int = NEVER
    """From its start to its end, where it leaves as late as it can."""


class Fines(NamedTuple):
    """By stop: each unit of time by which it starts after `due` costs `rate`."""

    due: Whole
    rate: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Fleet:
    """Routes at the least sum of legs, tolls, fines, fixed costs and forgone prizes.

    Nothing is negative.
    """

    profiles: tuple[Profile, ...]
    vehicles: tuple[Vehicle, ...]
    earliest: Whole
    latest: Whole
    """By stop, both for the start of service."""
    deliveries: Whole
    """By stop and kind of load: on board from the depot to the stop."""
    pickups: Whole
    """On board from the stop to the end of the route or, in a shipment, to its second stop."""
    shipments: Whole
    """Rows of two stops that share a route, in this order, or are both left out."""
    prizes: Whole
    """By stop: the cost of leaving it out, or NEVER where it is required."""
    tolls: Whole | None = None
    """By stop and column: the cost of serving it, or NEVER where that vehicle may not."""
    fines: Fines | None = None
    releases: Whole | None = None
    """By stop: its trip leaves no sooner. Given where vehicles reload, and have no pickups."""
    frozen: Lists = field(default_factory=list)
    """By vehicle, if any: what its route must begin with."""
