"""A process that answers questions one at a time, and can be paused, measured and killed."""

import gc
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any

import psutil

from mcp_shared.jobs import process_context

POLL_SECONDS = 0.05
_USABLE_MEMORY = 0.8  # past all of it, the whole job would be killed


class Limit(Enum):
    TIME = auto()
    MEMORY = auto()


@dataclass(frozen=True)
class Crash:
    cause: str
    limit: Limit | None = None


OUT_OF_MEMORY = Crash("it ran out of memory", Limit.MEMORY)


class Child:
    def __init__(self, work: Callable[..., object], *, has_descendants: bool = False) -> None:
        """Looking for descendants is slow, so it is done only where there may be some."""
        self.has_descendants = has_descendants
        self.pipe, far_end = process_context().Pipe()
        with far_end:
            self._process = process_context().Process(target=_serve, args=(work, far_end))
            self._process.start()
        self._handle = psutil.Process(self._process.pid)

    def ask(self, *arguments: object) -> None:
        with suppress(OSError):  # a child that has died shows in its answer
            self.pipe.send(arguments)

    def answer(self) -> Any:
        """What `work` returned, or a Crash."""
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            return Crash(f"its process ended with code {self._process.exitcode}")

    def suspend(self) -> None:
        with suppress(psutil.Error):
            self._handle.suspend()

    def resume(self) -> None:
        with suppress(psutil.Error):
            self._handle.resume()

    def resident_bytes(self) -> int:
        total = 0
        for process in self._family():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def end(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        self._process.join()
        self.pipe.close()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.has_descendants:
                return [self._handle, *self._handle.children(recursive=True)]
        return [self._handle]


def glutton_among(children: Iterable[Child], memory_bytes: int) -> Child | None:
    """The largest, if together they come near the limit."""
    sizes = {child: child.resident_bytes() for child in children}
    crowded = sum(sizes.values()) > _USABLE_MEMORY * memory_bytes
    return max(sizes, key=sizes.__getitem__) if crowded else None


def _serve(work: Callable[..., object], pipe: "Connection[Any, Any]") -> None:
    gc.set_threshold(50_000)  # most small pieces then end before a collection is due
    while True:
        arguments = pipe.recv()
        try:
            answer = work(*arguments)
        except MemoryError:
            answer = OUT_OF_MEMORY
        except Exception as fault:
            traceback.print_exc()
            answer = Crash(f"{type(fault).__name__}: {fault}"[:300])
        pipe.send(answer)
