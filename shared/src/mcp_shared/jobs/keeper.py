"""The watchdog of one job: it starts the worker, holds it to its limits and clears up.

It is a process of its own because native code can hold the worker's interpreter for minutes.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal

from mcp_shared.jobs import family
from mcp_shared.jobs.events import (
    EVENTS,
    GRACE_SECONDS,
    End,
    Ending,
    Order,
    Started,
    as_line,
    crash,
)
from mcp_shared.jobs.machine import scratch_place
from mcp_shared.jobs.worker import work

POLL_SECONDS = 0.05
MAX_LOG_BYTES = 2**20
_REST_PER_WEIGHING = 10


def keep(
    module: str, lifeline: IO[bytes], events: IO[bytes], method: Literal["fork", "spawn"]
) -> None:
    """Run the order that comes down `lifeline`, for no longer than that pipe stays open."""
    family.adopt_orphans()
    watch = _Watch(module, lifeline, events, method)
    if not (line := lifeline.readline()).endswith(b"\n"):
        watch.kill()
    elif (place := scratch_place()) is None:
        watch.kill()
        _send(events, as_line(crash("no temporary folder has room", "Free some, or set TMPDIR.")))
    else:
        with TemporaryDirectory(prefix="mcp-job-", dir=place, ignore_cleanup_errors=True) as name:
            end = watch.run(Order.model_validate_json(line), folder := Path(name))
            end.stdout, end.stderr = _tail(folder / "stdout"), _tail(folder / "stderr")
        _send(events, as_line(end))


def main(module: str) -> None:
    """Keep one job over the standard streams, where there is no fork server."""
    lifeline, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    keep(module, lifeline, events, "spawn")
    os._exit(0)  # the thread on the lifeline may still hold that file's lock


class _Watch:
    """The worker starts at once, so that it can load the engines before its order comes."""

    def __init__(
        self, module: str, lifeline: IO[bytes], events: IO[bytes], method: Literal["fork", "spawn"]
    ) -> None:
        self._lifeline, self._events = lifeline, events
        self._over, self._killed = threading.Event(), threading.Event()
        self._end: End | None = None
        context: Any = multiprocessing.get_context(method)
        self._from_worker, to_keeper = context.Pipe(duplex=False)
        from_keeper, self._to_worker = context.Pipe(duplex=False)
        # A forked worker must not hold this process's ends of pipes, or they would outlive it.
        ours = (lifeline, events, self._to_worker) if method == "fork" else ()
        arguments = [each.fileno() for each in ours], module, from_keeper, to_keeper
        self._worker = context.Process(target=_begin, args=arguments)
        with from_keeper, to_keeper:
            self._worker.start()

    def run(self, order: Order, folder: Path) -> End:
        _send(self._events, as_line(Started(worker=self._worker.pid, folder=str(folder))))
        relay = threading.Thread(target=self._relay, daemon=True)
        try:
            signal.signal(signal.SIGTERM, lambda *_: self._over.set())
            relay.start()
            threading.Thread(target=self._hand_over, args=(order, folder), daemon=True).start()
            threading.Thread(target=self._watch_lifeline, daemon=True).start()
            stopped = self._enforce(order, self._worker)
        finally:
            self.kill()
        relay.join()
        return self._end or stopped

    def kill(self) -> None:
        family.kill_family(self._worker.pid)
        self._killed.set()

    def _hand_over(self, order: Order, folder: Path) -> None:
        with suppress(OSError):  # a worker that has died shows in its exit code
            self._to_worker.send((order, folder))

    def _enforce(self, order: Order, worker: BaseProcess) -> End:
        """Wait until the job must stop, and say why, in case the worker itself has not."""
        next_weighing = 0.0
        while not self._over.wait(POLL_SECONDS) and worker.is_alive():
            if (now := time.monotonic()) > order.deadline + GRACE_SECONDS:
                return End(ending=Ending.DEADLINE)
            if now >= next_weighing:
                if family.resident_bytes() > order.memory_bytes:
                    return End(ending=Ending.MEMORY)
                # Listing processes is slow on Windows, and must not take the job's time.
                next_weighing = now + min(1, _REST_PER_WEIGHING * (time.monotonic() - now))
        if self._end is None:
            worker.join(POLL_SECONDS)  # a dying worker's pipe closes before its status is known
        return crash(_describe_exit(worker.exitcode))

    def _relay(self) -> None:
        """On Windows, the pipe stays open if the worker is killed before it has taken its end."""
        with suppress(EOFError, OSError):
            while self._end is None:
                is_killed = self._killed.is_set()
                if not self._from_worker.poll(POLL_SECONDS):
                    if is_killed:
                        break
                elif isinstance(event := EVENTS.validate_json(self._from_worker.recv_bytes()), End):
                    self._end = event
                else:
                    _send(self._events, as_line(event))
        self._over.set()

    def _watch_lifeline(self) -> None:
        self._lifeline.read()
        self._over.set()


def _begin(inherited: list[int], *arguments: Any) -> None:
    for descriptor in inherited:
        os.close(descriptor)
    work(*arguments)


def _describe_exit(code: int | None) -> str:
    if code is None:
        return "it was told to stop"
    if code < 0 and sys.platform != "win32":
        return f"its process was ended by signal {-code} ({signal.strsignal(-code)})"
    return f"its process exited with code {code}"


def _send(events: IO[bytes], line: bytes) -> None:
    with suppress(OSError):  # the server has gone, which the lifeline reports too
        events.write(line)
        events.flush()


def _tail(log: Path) -> str:
    if not log.exists():
        return ""
    with log.open("rb") as file:
        skipped = file.seek(max(0, log.stat().st_size - MAX_LOG_BYTES))
        text = file.read().decode(errors="replace")
    return f"[the first {skipped:,} bytes were cut]\n{text}" if skipped else text
