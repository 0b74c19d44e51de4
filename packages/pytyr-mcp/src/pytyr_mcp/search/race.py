"""Functions that take turns on a few cores, each in a process of its own.

A process, because native code keeps no time limit. One whose turn is over is suspended rather
than killed, so that it loses no work.
"""

import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, Self, TypeVar

import psutil

from mcp_shared.jobs import process_context

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")

_LONGEST_TURN_SECONDS = 0.2
_FEWEST_TURNS = 8


@dataclass(frozen=True)
class Crash:
    cause: str


class Entrant(Generic[KeyT, ValueT]):
    def __init__(self, key: KeyT, work: Callable[[], ValueT], share: int = 1) -> None:
        self.key, self.share = key, share
        self._work = work
        self._process: BaseProcess | None = None

    def run(self) -> None:
        if self._process:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).resume()
            return
        # Opened only now: a sibling that inherited the far end would hide this one's death.
        self.pipe, far_end = process_context().Pipe(duplex=False)
        with far_end:
            process = process_context().Process(target=_work, args=(self._work, far_end))
            process.start()
        self._process = process

    def suspend(self) -> None:
        assert self._process
        with suppress(psutil.NoSuchProcess):
            psutil.Process(self._process.pid).suspend()

    def result(self) -> ValueT | Crash:
        assert self._process
        try:
            value: ValueT | Crash = self.pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            return Crash(f"its process ended with code {self._process.exitcode}")
        return value

    def end(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self.pipe.close()


class Race(Generic[KeyT, ValueT]):
    """Iterating gives each result as it comes, until all are in or the deadline has passed."""

    def __init__(
        self, entrants: Iterable[Entrant[KeyT, ValueT]], cores: int, deadline: float
    ) -> None:
        self._waiting = deque(entrants)
        self._turn_ends: dict[Entrant[KeyT, ValueT], float] = {}
        self._cores, self._deadline = cores, deadline
        self._turn = min(_LONGEST_TURN_SECONDS, (deadline - time.monotonic()) / _FEWEST_TURNS)

    @property
    def unfinished(self) -> bool:
        return bool(self._waiting or self._turn_ends)

    def __iter__(self) -> Iterator[tuple[KeyT, ValueT | Crash]]:
        while self.unfinished and time.monotonic() < self._deadline:
            self._take_turns()
            until = min([self._deadline, *(self._turn_ends.values() if self._waiting else ())])
            ready = wait([each.pipe for each in self._turn_ends], until - time.monotonic())
            if done := next((each for each in self._turn_ends if each.pipe in ready), None):
                result = done.result()
                self._remove(done)
                yield done.key, result

    def withdraw(self, is_pointless: Callable[[KeyT], bool]) -> None:
        for entrant in [*self._waiting, *self._turn_ends]:
            if is_pointless(entrant.key):
                self._remove(entrant)

    def _take_turns(self) -> None:
        now = time.monotonic()
        spent = [each for each, end in self._turn_ends.items() if end <= now]
        free = self._cores - len(self._turn_ends)
        for entrant in spent[: max(0, len(self._waiting) - free)]:
            entrant.suspend()
            del self._turn_ends[entrant]
            self._waiting.append(entrant)
        while self._waiting and len(self._turn_ends) < self._cores:
            entrant = self._waiting.popleft()
            self._turn_ends[entrant] = now + self._turn * entrant.share
            entrant.run()

    def _remove(self, entrant: Entrant[KeyT, ValueT]) -> None:
        if self._turn_ends.pop(entrant, None) is None:
            self._waiting.remove(entrant)
        entrant.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw(lambda _: True)


def _work(work: Callable[[], object], pipe: "Connection[Any, Any]") -> None:
    try:
        result = work()
    except Exception as fault:
        traceback.print_exc()
        result = Crash(f"{type(fault).__name__}: {fault}"[:300])
    pipe.send(result)
