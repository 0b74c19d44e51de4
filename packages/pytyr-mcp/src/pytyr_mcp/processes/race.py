"""Functions that take turns on a few cores, each in a process of its own.

One whose turn is over is suspended rather than killed, so that it loses no work.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from multiprocessing.connection import wait
from typing import Generic, Self, TypeVar

from pytyr_mcp.processes.child import OUT_OF_MEMORY, POLL_SECONDS, Child, Crash, glutton_among

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")

_LONGEST_TURN_SECONDS = 0.1
_FEWEST_TURNS = 12


@dataclass(eq=False)
class Entrant(Generic[KeyT, ValueT]):
    key: KeyT
    work: Callable[[], ValueT]
    share: int = 1
    started: bool = False

    @cached_property
    def child(self) -> Child:
        child, self.started = Child(self.work), True
        child.ask()
        return child


class Race(Generic[KeyT, ValueT]):
    """Iterating gives each result as it comes, until all are in or the deadline has passed."""

    def __init__(
        self,
        entrants: Iterable[Entrant[KeyT, ValueT]],
        cores: int,
        memory_bytes: int,
        deadline: float,
    ) -> None:
        self._waiting = deque(entrants)
        self._turn_ends: dict[Entrant[KeyT, ValueT], float] = {}
        self._cores, self._memory_bytes, self._deadline = cores, memory_bytes, deadline
        self._turn = min(_LONGEST_TURN_SECONDS, (deadline - time.monotonic()) / _FEWEST_TURNS)

    @property
    def unfinished(self) -> bool:
        return bool(self._waiting or self._turn_ends)

    def __iter__(self) -> Iterator[tuple[KeyT, ValueT | Crash]]:
        while self.unfinished and (now := time.monotonic()) < self._deadline:
            self._take_turns()
            changes = self._turn_ends.values() if self._waiting else ()
            until = min(self._deadline, now + 2 * POLL_SECONDS, *changes)
            ready = wait([each.child.pipe for each in self._turn_ends], until - time.monotonic())
            if done := next((each for each in self._turn_ends if each.child.pipe in ready), None):
                result = done.child.answer()
                self._remove(done)
                yield done.key, result
            elif glutton := self._glutton():
                self._remove(glutton)
                yield glutton.key, OUT_OF_MEMORY

    def withdraw(self, is_pointless: Callable[[KeyT], bool]) -> None:
        for entrant in [*self._waiting, *self._turn_ends]:
            if is_pointless(entrant.key):
                self._remove(entrant)

    def _glutton(self) -> Entrant[KeyT, ValueT] | None:
        started = {each.child: each for each in (*self._waiting, *self._turn_ends) if each.started}
        child = glutton_among(started, self._memory_bytes)
        return started[child] if child else None

    def _take_turns(self) -> None:
        now = time.monotonic()
        spent = [each for each, end in self._turn_ends.items() if end <= now]
        free = self._cores - len(self._turn_ends)
        for entrant in spent[: max(0, len(self._waiting) - free)]:
            entrant.child.suspend()
            del self._turn_ends[entrant]
            self._waiting.append(entrant)
        while self._waiting and len(self._turn_ends) < self._cores:
            entrant = self._waiting.popleft()
            self._turn_ends[entrant] = now + self._turn * entrant.share
            entrant.child.resume()

    def _remove(self, entrant: Entrant[KeyT, ValueT]) -> None:
        if self._turn_ends.pop(entrant, None) is None:
            self._waiting.remove(entrant)
        if entrant.started:
            entrant.child.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw(lambda _: True)
