"""What a search can report, before any check."""

from dataclasses import dataclass
from typing import Self

from mcp_shared.pddl import Number, Plan
from mcp_shared.processes import Crash, Limit


@dataclass(frozen=True)
class Found:
    plan: Plan | str
    """As text, it is in the names of the engine's copy of the task."""
    claims_best: bool = False
    doubt: str = ""
    """Why `claims_best` is no proof."""
    cost: Number | None = None
    """As the search reckons it. Its proof counts only if the replay agrees."""


@dataclass(frozen=True)
class LowerBound:
    """An admissible search has shown that no plan costs less than this."""

    cost: Number


@dataclass(frozen=True)
class NoPlan:
    reason: str = ""
    doubt: str = ""
    """Why it is no proof. It can then only confirm another method's."""
    exhausted: bool = True
    """False if no state had to be expanded."""


@dataclass(frozen=True)
class GaveUp:
    reason: str
    limit: Limit | None = None
    is_fault: bool = False
    """A crash or a refusal, as against a limit or an incomplete search."""

    @classmethod
    def of(cls, crash: Crash) -> Self:
        return cls(crash.cause, crash.limit, is_fault=crash.limit is None)


Claim = Found | LowerBound | NoPlan | GaveUp

OUT_OF_STATES = GaveUp("it reached its limit of states", Limit.STATES)
