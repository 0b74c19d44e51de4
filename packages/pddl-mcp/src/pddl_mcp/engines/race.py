"""Running more searches than there are cores, each for its share of the time."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Self

from pddl_mcp.engines.entrant import Entrant, GaveUp, Handover
from pddl_mcp.engines.lane import Lane

SLICE_SECONDS = 0.05
# Below the job's own limit, at which all would be killed and not only the largest.
_MEMORY_MARGIN = 0.8


@dataclass(eq=False)
class _Place:
    entrant: Entrant
    share: float
    due: float
    """Time run so far, divided by the share. The lowest run next."""
    lane: Lane | None = None


class Race:
    def __init__(self, cores: int, memory_bytes: int) -> None:
        self.until = 0.0
        self._cores = cores
        self._memory_bytes = memory_bytes
        self._places: list[_Place] = []
        self._share_of: Callable[[Entrant], float] = lambda entrant: entrant.shares.seeking
        self._running: list[_Place] = []
        self._since = time.monotonic()

    @property
    def entrants(self) -> list[Entrant]:
        """Those that have a share of the time."""
        return [place.entrant for place in self._places if place.share]

    def enter(self, entrants: Iterable[Entrant]) -> None:
        """A latecomer catches up first: a search is likeliest to succeed in its first moments."""
        for entrant in entrants:
            share = self._share_of(entrant)
            self._places.append(_Place(entrant, share, SLICE_SECONDS / (share or 1)))

    def reshare(self, share_of: Callable[[Entrant], float]) -> None:
        self._share_of = share_of
        for place in list(self._places):
            place.share = share_of(place.entrant)
            place.due = SLICE_SECONDS / (place.share or 1)
            if place.lane and not place.share:
                self._remove(place)

    def reports(self) -> Iterator[tuple[Entrant, object]]:
        """Each report as it comes, up to the time `until` or as long as any entrant is left."""
        while self.entrants and (left := self.until - time.monotonic()) > 0:
            self._schedule()
            open_lanes = {place.lane.reports: place for place in self._running if place.lane}
            for ready in wait(list(open_lanes), min(left, SLICE_SECONDS))[:1]:
                yield from self._receive(open_lanes[ready])  # type: ignore[index]
            yield from self._shed_memory()

    def _schedule(self) -> None:
        now = time.monotonic()
        running = [place for place in self._running if place in self._places]
        slice_is_over = now - self._since >= SLICE_SECONDS
        if slice_is_over:
            for place in running:
                place.due += (now - self._since) / place.share
            self._since = now
        queue = sorted((p for p in self._places if p.share), key=lambda place: place.due)
        staying = [] if slice_is_over else running
        self._running = [*staying, *(p for p in queue if p not in staying)][: self._cores]
        for place in running:
            if place.lane and place not in self._running:
                place.lane.set_paused(True)
        for place in self._running:
            place.lane = place.lane or Lane(place.entrant)
            place.lane.set_paused(False)

    def _receive(self, place: _Place) -> Iterator[tuple[Entrant, object]]:
        assert place.lane
        try:
            report = place.lane.reports.recv()
        except (EOFError, OSError):
            place.lane.wait_for_exit()
            code = self._remove(place)
            yield (
                place.entrant,
                GaveUp(f"it ended with code {code}", is_fault=True) if code else None,
            )
            return
        if isinstance(report, Handover):
            self.enter(report.entrants)
        else:
            yield place.entrant, report

    def _shed_memory(self) -> Iterator[tuple[Entrant, object]]:
        if time.monotonic() - self._since < SLICE_SECONDS:
            return
        sizes = {place: place.lane.resident_bytes() for place in self._places if place.lane}
        if len(self.entrants) > 1 and sum(sizes.values()) > self._memory_bytes * _MEMORY_MARGIN:
            largest = max(sizes, key=sizes.__getitem__)
            self._remove(largest)
            yield largest.entrant, GaveUp("it ran out of memory")

    def _remove(self, place: _Place) -> int | None:
        self._places.remove(place)
        return place.lane.end() if place.lane else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for place in list(self._places):
            self._remove(place)
