"""Shrinking a set that cannot be met to one that needs all of its members (QuickXplain)."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from solver_mcp.diagnosis.trials import Trial

_T = TypeVar("_T")


class _Shrinker(Generic[_T]):
    def __init__(self, attempt: Callable[[list[_T]], Trial]) -> None:
        self._attempt = attempt
        self.all_settled = True

    def needed(self, kept: list[_T], candidates: list[_T], *, kept_is_new: bool) -> list[_T]:
        """`kept` and `candidates` together cannot be met. A trial left open keeps more of them."""
        if kept_is_new:
            trial = self._attempt(kept)
            self.all_settled &= not trial.is_open
            if trial.refuted:
                return []
        if len(candidates) <= 1:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        late = self.needed(kept + early, late, kept_is_new=True)
        return self.needed(kept + late, early, kept_is_new=bool(late)) + late


def shrink(suspects: Sequence[_T], attempt: Callable[[list[_T]], Trial]) -> tuple[list[_T], bool]:
    """The members needed, the earliest preferred; and whether each was shown to be needed."""
    shrinker = _Shrinker(attempt)
    return shrinker.needed([], list(suspects), kept_is_new=True), shrinker.all_settled


def pare(members: Sequence[_T], attempt: Callable[[list[_T]], Trial]) -> tuple[list[_T], bool]:
    """Like `shrink`, one member at a time: for where a part may fail although the whole holds."""
    all_settled = True
    for member in members:
        trial = attempt(rest := [each for each in members if each is not member])
        if trial.refuted:
            return pare(rest, attempt)
        all_settled &= not trial.is_open
    return list(members), all_settled
