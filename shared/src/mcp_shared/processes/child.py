"""A process that works when it is asked to, and can be paused, measured and killed."""

import gc
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

import psutil

from mcp_shared.jobs import process_context, worker

POLL_SECONDS = 0.05
_USABLE_MEMORY = 0.8  # past all of it, the whole job would be killed


class Limit(Enum):
    TIME = auto()
    MEMORY = auto()
    STATES = auto()


@dataclass(frozen=True)
class Crash:
    cause: str
    limit: Limit | None = None


OUT_OF_MEMORY = Crash("it ran out of memory", Limit.MEMORY)


class _Started(NamedTuple):
    process: BaseProcess
    pipe: "Connection[Any, Any]"
    loaded: "Connection[Any, Any]"
    """Readable once it has imported what it needs."""


_spares: list[_Started] = []


class Child:
    def __init__(
        self, work: Callable[..., Iterable[object]], *, starts_programs: bool = False
    ) -> None:
        """Looking for descendants is slow, so it is done only if `work` starts programs."""
        self._starts_programs = starts_programs
        # A spare gets its work by the pipe, which would block until it has loaded the engines.
        if spare := next((x for x in _spares if x.process.is_alive() and x.loaded.poll()), None):
            _spares.remove(spare)
            spare.loaded.recv()  # it says so again once it has what this work imports
            spare.pipe.send((work, worker.folder))
        self._process, self.pipe, self._loaded = spare or _start(_serve, work)
        self._handle = psutil.Process(self._process.pid)
        self._programs: list[psutil.Process] = []
        self._paused = False

    @property
    def is_loading(self) -> bool:
        with suppress(OSError):
            return not self._loaded.poll()
        return False

    def ask(self, *arguments: object) -> None:
        """Have it call `work`, and report each thing that the call yields."""
        with suppress(OSError):  # a child that has died shows in its report
            self.pipe.send(arguments)

    def report(self) -> Any:
        """The next thing that `work` has yielded, or a Crash."""
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            return Crash(f"its process ended with code {self._process.exitcode}")

    def pause(self) -> None:
        if not self._paused:
            self._paused = True
            _to_each(self._running_programs() or [self._handle], psutil.Process.suspend)

    def resume(self) -> None:
        if self._paused:
            self._paused = False
            _to_each([*self._running_programs(), self._handle], psutil.Process.resume)

    def resident_bytes(self) -> int:
        family = [self._handle, *self._running_programs()]
        return sum(each.rss for each in _to_each(family, psutil.Process.memory_info))

    def end(self) -> None:
        _to_each([self._handle], psutil.Process.suspend)  # so that it starts nothing while we look
        self._programs = []
        _to_each([*self._running_programs(), self._handle], psutil.Process.kill)
        self.pipe.close()
        self._loaded.close()

    def _running_programs(self) -> list[psutil.Process]:
        if self._starts_programs and not any(each.is_running() for each in self._programs):
            with suppress(psutil.Error):
                self._programs = self._handle.children(recursive=True)
        return self._programs


def start_spares(module: str, count: int) -> None:
    """Where there is no fork: processes that import the module now, and become a Child later."""
    _spares.extend(_start(_stand_by, module) for _ in range(count))


def _start(target: Callable[..., None], argument: object) -> _Started:
    context = process_context()
    (pipe, far_end), (loaded, loading) = context.Pipe(), context.Pipe(duplex=False)
    with far_end, loading:
        process = context.Process(target=target, args=(argument, far_end, loading))
        process.start()
    return _Started(process, pipe, loaded)


def _stand_by(module: str, pipe: "Connection[Any, Any]", loading: "Connection[Any, Any]") -> None:
    import_module(module)
    loading.send(None)
    work, folder = pipe.recv()
    worker.enter(folder)
    _serve(work, pipe, loading)


def single_report(function: Callable[..., object], *arguments: object) -> Iterator[object]:
    """Makes work for a Child of a function that returns its result."""
    yield function(*arguments)


def largest_if_crowded(children: Collection[Child], memory_bytes: int) -> Child | None:
    """The largest, if together they come near the limit."""
    sizes = {child: child.resident_bytes() for child in children}
    crowded = sum(sizes.values()) > _USABLE_MEMORY * memory_bytes
    return max(sizes, key=sizes.__getitem__) if crowded else None


def _to_each(processes: list[psutil.Process], act: Callable[[psutil.Process], Any]) -> list[Any]:
    """Passes over those that have gone."""
    results = []
    for process in processes:
        with suppress(psutil.Error):
            results.append(act(process))
    return results


def _serve(
    work: Callable[..., Iterable[object]],
    pipe: "Connection[Any, Any]",
    loading: "Connection[Any, Any]",
) -> None:
    loading.send(None)
    gc.set_threshold(50_000)  # most small pieces then end before a collection is due
    while True:
        arguments = pipe.recv()
        try:
            for report in work(*arguments):
                pipe.send(report)
        except MemoryError:
            pipe.send(OUT_OF_MEMORY)
        except Exception as fault:
            traceback.print_exc()
            pipe.send(Crash(f"{type(fault).__name__}: {fault}"[:300]))
