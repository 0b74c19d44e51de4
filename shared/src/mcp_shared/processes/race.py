"""More searches than there are cores, each in a process of its own for its share of the time.

One whose slice is over is paused rather than killed, so that it loses no work.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Generic, Self, TypeVar

from mcp_shared.processes.child import OUT_OF_MEMORY, Child, Crash, largest_if_crowded

KeyT = TypeVar("KeyT")

SLICE_SECONDS = 0.05


@dataclass(eq=False)
class _Place(Generic[KeyT]):
    key: KeyT
    start: Callable[[], Child]
    share: float
    due: float
    """Time run so far, divided by the share. The lowest run next."""
    child: Child | None = None


class _Finished:
    """The last report of a search that did not crash."""


class Race(Generic[KeyT]):
    def __init__(
        self, cores: int, memory_bytes: int, until: float = 0, *, spare_last: bool = False
    ) -> None:
        """With `spare_last`, a search that has no rival left may use all of the job's memory."""
        self.until = until
        self._cores, self._memory_bytes, self._spare_last = cores, memory_bytes, spare_last
        self._places: list[_Place[KeyT]] = []
        self._running: list[_Place[KeyT]] = []
        self._since = time.monotonic()

    @property
    def contenders(self) -> list[KeyT]:
        """Those that have not ended, and have a share of the time."""
        return [place.key for place in self._places if place.share]

    def enter(
        self,
        key: KeyT,
        search: Callable[[], Iterable[object]],
        share: float = 1,
        *,
        lag: float | None = None,
        starts_programs: bool = False,
    ) -> None:
        """It starts once the others have each run for `lag` times their share.

        By default the largest share starts first. A latecomer catches up at once, since a search
        is likeliest to succeed in its first moments.
        """
        start = partial(Child, partial(_to_the_end, search), starts_programs=starts_programs)
        self._places.append(_Place(key, start, share, _first_due(share) if lag is None else lag))

    def reshare(self, share_of: Callable[[KeyT], float]) -> None:
        """At zero a search waits or, if it has begun, is dropped."""
        for place in list(self._places):
            place.share = share_of(place.key)
            place.due = _first_due(place.share)
            if place.child and not place.share:
                self._remove(place)

    def withdraw(self, is_pointless: Callable[[KeyT], bool]) -> None:
        for place in [each for each in self._places if is_pointless(each.key)]:
            self._remove(place)

    def reports(self) -> Iterator[tuple[KeyT, Any]]:
        """What the searches yield, and their Crashes, up to the time `until` or the last end."""
        while self.contenders and (left := self.until - time.monotonic()) > 0:
            self._schedule()
            pipes = [place.child.pipe for place in self._running if place.child]
            ready = wait(pipes, min(left, SLICE_SECONDS))
            for place in self._running:
                if place.child and place.child.pipe in ready:
                    yield from self._receive(place, place.child.report())
                    break
            if largest := self._too_large():
                yield from self._receive(largest, OUT_OF_MEMORY)

    def _schedule(self) -> None:
        now = time.monotonic()
        running = [place for place in self._running if place in self._places]
        slice_is_over = now - self._since >= SLICE_SECONDS
        if slice_is_over:
            for place in running:
                # Else every search would be started, and all would import at once.
                if not (place.child and place.child.is_loading):
                    place.due += (now - self._since) / place.share
            self._since = now
        queue = sorted((p for p in self._places if p.share), key=lambda place: place.due)
        staying = [] if slice_is_over else running
        self._running = [*staying, *(p for p in queue if p not in staying)][: self._cores]
        for place in running:
            if place.child and place not in self._running:
                place.child.pause()
        for place in self._running:
            if place.child is None:
                place.child = place.start()
                place.child.ask()
            place.child.resume()

    def _receive(self, place: _Place[KeyT], report: object) -> Iterator[tuple[KeyT, Any]]:
        if isinstance(report, Crash | _Finished):
            self._remove(place)
        if not isinstance(report, _Finished):
            yield place.key, report

    def _too_large(self) -> _Place[KeyT] | None:
        """Weighing is slow, so it is done once a slice."""
        is_spared = self._spare_last and len(self.contenders) < 2
        if is_spared or time.monotonic() - self._since < SLICE_SECONDS:
            return None
        started = {place.child: place for place in self._places if place.child}
        child = largest_if_crowded(started, self._memory_bytes)
        return started[child] if child else None

    def _remove(self, place: _Place[KeyT]) -> None:
        self._places.remove(place)
        if place.child:
            place.child.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw(lambda _: True)


def _first_due(share: float) -> float:
    return SLICE_SECONDS / (share or 1)


def _to_the_end(search: Callable[[], Iterable[object]]) -> Iterator[object]:
    yield from search()
    yield _Finished()
