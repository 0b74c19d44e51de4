"""One search in a race, and what it can report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mcp_shared.pddl import Number


@dataclass(frozen=True)
class Found:
    plan: str
    proved_best: bool = False


@dataclass(frozen=True)
class NoneCheaper:
    """An admissible search has shown that no plan costs less than this."""

    cost: Number


@dataclass(frozen=True)
class NoPlan:
    """A complete search has ended without a plan."""


@dataclass(frozen=True)
class GaveUp:
    reason: str
    is_fault: bool = False
    """A crash or a refusal, as against a limit or an incomplete search."""


@dataclass(frozen=True)
class Handover:
    """The entrant has prepared the ground for these, which now join the race."""

    entrants: "tuple[Entrant, ...]"


Report = Found | NoneCheaper | NoPlan | GaveUp | Handover


@dataclass(frozen=True)
class Shares:
    """An entrant's part of the processor time. At zero it waits, or is dropped if it has run."""

    seeking: float = 0
    """Until any entrant has found a plan."""
    refining: float = 0
    """From then on."""


@dataclass(frozen=True)
class Entrant:
    engine: str
    method: str
    search: Callable[[], Iterator[object]]
    """Runs in a process of its own, so it must be picklable where there is no fork."""
    shares: Shares
    starts_programs: bool = False

    def __str__(self) -> str:
        return f"{self.engine} ({self.method})"
