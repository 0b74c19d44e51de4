"""The server's end of one running job."""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from mcp_shared.jobs.events import EVENTS, End, Order, Report, Started, as_line, crash
from mcp_shared.jobs.family import kill_group
from mcp_shared.jobs.launch import Launcher


class Attempt:
    """`follow` blocks a thread of its own; `abandon` may be called from any other, at any time."""

    def __init__(self, on_report: Callable[[Report], None]) -> None:
        self._on_report = on_report
        self._lock = threading.Lock()
        self._abandoned = False
        self._lifeline: IO[bytes] | None = None

    def follow(self, launcher: Launcher, order: Order) -> End:
        pipes = launcher.launch()
        try:
            with suppress(OSError):  # a keeper that is gone shows as events with no end
                pipes.lifeline.write(as_line(order))
                pipes.lifeline.flush()
            with self._lock:
                self._lifeline = pipes.lifeline
            if self._abandoned:
                self.abandon()
            return self._read(pipes.events)
        finally:
            self.abandon()
            pipes.events.close()

    def abandon(self) -> None:
        """Close the lifeline, upon which the keeper kills the job."""
        with self._lock, suppress(OSError):
            self._abandoned = True
            if self._lifeline:
                self._lifeline.close()

    def _read(self, events: IO[bytes]) -> End:
        started: Started | None = None
        while (line := events.readline()).endswith(b"\n"):
            match EVENTS.validate_json(line):
                case Started() as event:
                    started = event
                case End() as end:
                    return end
                case report:
                    self._on_report(report)
        if started:
            kill_group(started.worker)
            shutil.rmtree(started.folder, ignore_errors=True)
        return crash("its watchdog process was lost", "The machine may be short of memory.")
