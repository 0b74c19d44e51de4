"""Many small pieces of work on a few long-lived processes, each piece under limits of its own."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Generic, Self, TypeVar

from mcp_shared.processes.child import (
    OUT_OF_MEMORY,
    POLL_SECONDS,
    Child,
    Crash,
    Limit,
    largest_if_crowded,
    single_report,
)

PieceT = TypeVar("PieceT")
ValueT = TypeVar("ValueT")


@dataclass
class _Turn(Generic[PieceT]):
    piece: PieceT
    started: float
    seconds: float


class Pool(Generic[PieceT, ValueT]):
    """A piece that hangs, swells or crashes costs its process, which is then replaced."""

    def __init__(self, work: Callable[[PieceT], ValueT], size: int, memory_bytes: int) -> None:
        self._work = partial(single_report, work)
        self._size, self._memory_bytes = size, memory_bytes
        self._idle: list[Child] = []
        self._busy: dict[Child, _Turn[PieceT]] = {}
        self._next_weighing = 0.0

    @property
    def has_room(self) -> bool:
        return len(self._busy) < self._size

    @property
    def running(self) -> list[PieceT]:
        return [turn.piece for turn in self._busy.values()]

    def start(self, piece: PieceT, seconds: float) -> None:
        child = self._idle.pop() if self._idle else Child(self._work, starts_programs=True)
        self._busy[child] = _Turn(piece, time.monotonic(), seconds)
        child.ask(piece)

    def collect(self) -> tuple[PieceT, ValueT | Crash]:
        """Wait until one of the running pieces has ended."""
        while True:
            ready = wait([child.pipe for child in self._busy], POLL_SECONDS)
            now = time.monotonic()
            for child, turn in self._busy.items():  # oldest first, so that none is starved
                if child.pipe in ready:
                    return self._finish(child, child.report())
                if child.is_loading:  # where there is no fork, that takes longer than most pieces
                    turn.started = now
                elif now > turn.started + turn.seconds:
                    overdue = Crash(f"it did not end within {turn.seconds:.3g} s", Limit.TIME)
                    return self._finish(child, overdue)
            if largest := self._too_large(now):
                return self._finish(largest, OUT_OF_MEMORY)

    def map(
        self, pieces: Iterable[PieceT], seconds: float
    ) -> Iterator[tuple[PieceT, ValueT | Crash]]:
        """Each piece and its result, in the order in which they end."""
        for piece in pieces:
            ended = None if self.has_room else self.collect()
            self.start(piece, seconds)
            if ended:
                yield ended
        while self._busy:
            yield self.collect()

    def withdraw(self, is_pointless: Callable[[PieceT], bool]) -> None:
        for child in [child for child, turn in self._busy.items() if is_pointless(turn.piece)]:
            self._finish(child, Crash("it was withdrawn"))

    def _too_large(self, now: float) -> Child | None:
        """Weighing is slow, so it waits for a piece that has had time to swell."""
        oldest = next(iter(self._busy.values()))
        if now < max(self._next_weighing, oldest.started + POLL_SECONDS):
            return None
        self._next_weighing = now + POLL_SECONDS
        return largest_if_crowded(self._busy, self._memory_bytes)

    def _finish(self, child: Child, result: ValueT | Crash) -> tuple[PieceT, ValueT | Crash]:
        if isinstance(result, Crash):
            child.end()
        else:
            self._idle.append(child)
        return self._busy.pop(child).piece, result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw(lambda _: True)
        while self._idle:
            self._idle.pop().end()
