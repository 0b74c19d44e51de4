"""Asking the portfolio about variants of a task."""

import io
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from math import inf
from typing import TypeVar

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Task
from mcp_shared.planning.evidence import Evidence
from pddl_mcp.config import Quality
from pddl_mcp.engines.search import Planner, Resources

T = TypeVar("T")


@dataclass(frozen=True)
class Oracle:
    resources: Resources
    until: float

    @property
    def seconds_left(self) -> float:
        return self.until - time.monotonic()

    def ask(
        self, variant: Task, *, improving: float = 0, share: float = 0.3, most: float = inf
    ) -> Evidence:
        """The first plan, then `improving` seconds for better ones. It takes at most `share` of
        the time that is left, and `most` seconds."""
        until = time.monotonic() + min(most, self.seconds_left * share)
        planner = Planner(variant, Quality.OPTIMAL if improving else Quality.FAST, self.resources)
        with planner.race, redirect_stdout(io.StringIO()):  # the log is about the task itself
            for _ in planner.run(until):
                planner.race.until = until = min(until, time.monotonic() + improving)
        return planner.evidence


def minimal_conflict(parts: Sequence[T], ask: Callable[[list[T]], Evidence]) -> list[T]:
    """Of parts that have no plan together, those that cannot be shown to be innocent."""
    kept, size = list(parts), max(1, len(parts) // 2)
    while size:  # halves first, since few of many are at fault
        start = 0
        while start < len(kept):
            rest = kept[:start] + kept[start + size :]
            if rest and ask(rest).outcome is Outcome.UNSOLVABLE:
                kept = rest
            else:
                start += size
        size = min(size // 2, max(1, len(kept) // 2))
    return kept
