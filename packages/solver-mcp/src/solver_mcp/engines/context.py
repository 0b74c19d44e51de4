"""What an engine is given, and what it may report."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from solver_mcp.levels import Level


@dataclass(frozen=True)
class Found:
    engine: str
    choice: Sequence[int]
    """The index of each entity's value; for a SEQUENCE, as `as_choice` says."""
    rank: tuple[float, ...] = ()
    """Of one engine's finds, the least ranked is the best; among equals, the latest."""


@dataclass(frozen=True)
class Bound:
    """The best assignment has at least this penalty on this level, rounding allowed for."""

    level: Level
    penalty: Fraction
    if_feasible: bool
    """Whether that is only known of feasible assignments."""


@dataclass(frozen=True)
class Infeasible:
    """Every assignment breaks a hard rule, rounding allowed for."""

    engine: str


@dataclass(frozen=True)
class Enumerated:
    """Every assignment was scored by the checker, and these are the least penalties."""

    penalties: Sequence[Fraction | int]


@dataclass(frozen=True)
class Started:
    engine: str


@dataclass(frozen=True)
class GaveUp:
    engine: str
    reason: str
    hint: str = "Raise that limit, or make the spec smaller."


Report = Found | Bound | Infeasible | Enumerated | Started | GaveUp


@dataclass(frozen=True)
class SearchContext:
    deadline: float
    cores: int
    memory_bytes: int
    seed: int
    report: Callable[[Report], None]
    """Any thread may call it."""
    incumbent: Callable[[], Sequence[int]] = list
    """The best assignment of any engine, so far as it has been checked."""
    is_feasible: Callable[[], bool] = bool
    """Whether the incumbent is."""
    is_proved: Callable[[Level], bool] = lambda _: False
    """Whether the incumbent is known to be the best on this level and those above."""
    is_refuted: Callable[[], bool] = bool
    is_fallback: Callable[[], bool] = bool
    """Whether the incumbent is neither the caller's nor any search's."""
    penalties_of: Callable[[Sequence[int]], Sequence[Fraction | int]] = lambda _: ()
    """The checker's score of a choice, by level: exact and slow."""
    start: Sequence[int] | None = None
    """A good choice whose shape is to be kept, though it may break a rule."""
    heuristic: threading.Event | None = None
    """Set once a compiled heuristic is under way. None where none is ready to run."""
    is_moot: Callable[[], bool] = bool
    """Whether this one engine is no longer needed."""
    stop: threading.Event = field(default_factory=threading.Event)
    clock: Callable[[], float] = time.monotonic
    seconds: float = 0
    """The length of a `share`."""

    def seconds_left(self) -> float:
        is_over = self.stop.is_set() or self.is_moot()
        return 0.0 if is_over else max(0.0, self.deadline - self.clock())

    def until(self, is_over: Callable[[], bool]) -> Self:
        return replace(self, is_moot=lambda: self.is_moot() or is_over())

    def share(self, part: float = 1) -> Self:
        """For this part of the time that is left."""
        now = self.clock()
        seconds = part * max(0.0, self.deadline - now)
        return replace(self, deadline=now + seconds, seconds=seconds)

    def progress(self) -> float:
        """Through a `share`, from 0 to 1."""
        return 1 - left / self.seconds if (left := self.seconds_left()) else 1.0
