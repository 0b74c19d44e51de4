"""What an engine is given, and what it may report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from solver_mcp.levels import Level


@dataclass(frozen=True)
class Found:
    engine: str
    choice: Sequence[int]
    """The index of each entity's value."""
    interim: bool = False
    """Whether the engine's next find is sure to be at least as good."""


@dataclass(frozen=True)
class Bound:
    """The best assignment has at least this penalty on this level, rounding allowed for."""

    level: Level
    penalty: Fraction


@dataclass(frozen=True)
class Infeasible:
    """Every assignment breaks a hard rule, rounding allowed for."""

    engine: str


@dataclass(frozen=True)
class GaveUp:
    engine: str
    reason: str


Report = Found | Bound | Infeasible | GaveUp


@dataclass(frozen=True)
class Search:
    deadline: float
    cores: int
    memory_bytes: int
    seed: int
    report: Callable[[Report], None]
    """Any thread may call it."""

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())
