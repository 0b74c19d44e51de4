"""What an engine is given, and what it may report."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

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
class GaveUp:
    engine: str
    reason: str
    hint: str = "Raise that limit, or make the spec smaller."


Report = Found | Bound | Infeasible | GaveUp


@dataclass(frozen=True)
class Search:
    deadline: float
    cores: int
    memory_bytes: int
    seed: int
    report: Callable[[Report], None]
    """Any thread may call it."""
    incumbent: Callable[[], Sequence[int]]
    """The best assignment of any engine, so far as it has been checked."""
    is_feasible: Callable[[], bool]
    """Whether the incumbent is."""
    is_proved: Callable[[Level], bool] = lambda _: False
    """Whether the incumbent is known to be the best on this level and those above."""
    is_refuted: Callable[[], bool] = lambda: False
    is_warm: bool = False
    """Whether the first incumbent is mostly the caller's own."""
    is_moot: Callable[[], bool] = lambda: False
    """Whether this one engine is no longer needed."""
    stop: threading.Event = field(default_factory=threading.Event)

    def seconds_left(self) -> float:
        is_over = self.stop.is_set() or self.is_moot()
        return 0.0 if is_over else max(0.0, self.deadline - time.monotonic())
