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
from multiprocessing.connection import Connection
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


def keep(
    module: str, lifeline: IO[bytes], events: IO[bytes], method: Literal["fork", "spawn"]
) -> None:
    """Run the order that comes down `lifeline`, for no longer than that pipe stays open."""
    line = lifeline.readline()
    if not line.endswith(b"\n"):
        return
    family.adopt_orphans()
    if (place := scratch_place()) is None:
        _send(events, as_line(crash("no temporary folder has room", "Free some, or set TMPDIR.")))
        return
    with TemporaryDirectory(prefix="mcp-job-", dir=place, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        end = _Watch(lifeline, events).run(module, Order.model_validate_json(line), folder, method)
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
    def __init__(self, lifeline: IO[bytes], events: IO[bytes]) -> None:
        self._lifeline = lifeline
        self._events = events
        self._over = threading.Event()
        self._end: End | None = None

    def run(self, module: str, order: Order, folder: Path, method: Literal["fork", "spawn"]) -> End:
        context: Any = multiprocessing.get_context(method)
        from_worker, to_keeper = context.Pipe(duplex=False)
        # A forked worker must not hold the server's pipes, or they would outlive this process.
        inherited = [self._lifeline.fileno(), self._events.fileno()] if method == "fork" else []
        worker = context.Process(target=_begin, args=(inherited, module, order, to_keeper, folder))
        worker.start()
        relay = threading.Thread(target=self._relay, args=(worker.pid, from_worker), daemon=True)
        try:
            to_keeper.close()
            signal.signal(signal.SIGTERM, lambda *_: self._over.set())
            relay.start()
            threading.Thread(target=self._watch_lifeline, daemon=True).start()
            stopped = self._enforce(order, worker)
        finally:
            family.kill_family(worker.pid)
        relay.join()
        return self._end or stopped

    def _enforce(self, order: Order, worker: BaseProcess) -> End:
        """Wait until the job must stop, and say why, in case the worker itself has not."""
        while not self._over.wait(POLL_SECONDS) and worker.is_alive():
            if time.monotonic() > order.deadline + GRACE_SECONDS:
                return End(ending=Ending.DEADLINE)
            if family.resident_bytes() > order.memory_bytes:
                return End(ending=Ending.MEMORY)
        if self._end is None:
            worker.join(POLL_SECONDS)  # a dying worker's pipe closes before its status is known
        return crash(_describe_exit(worker.exitcode))

    def _relay(self, worker: int, from_worker: "Connection[Any, Any]") -> None:
        _send(self._events, as_line(Started(worker=worker)))
        with suppress(EOFError, OSError):
            while not isinstance(event := EVENTS.validate_json(from_worker.recv_bytes()), End):
                _send(self._events, as_line(event))
            self._end = event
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
