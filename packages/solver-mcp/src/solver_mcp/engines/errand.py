"""What a search over lists is given, on one core."""

from collections.abc import Callable
from dataclasses import dataclass

from solver_mcp.model.structures import Lists


@dataclass(frozen=True)
class Errand:
    seed: int
    seconds_left: Callable[[], float]
    """0 once the search is to end, which may be sooner than it said before."""
    report: Callable[[Lists, int], None]
    """Takes feasible lists and their cost."""
    best: Callable[[], Lists | None]
    """The best feasible lists of any search, or the caller's own, so far as they are checked."""
