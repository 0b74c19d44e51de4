"""The process in which one entrant runs, which can be paused."""

import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

from mcp_shared.jobs import process_context
from pddl_mcp.engines.entrant import Entrant, GaveUp


class Lane:
    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant
        context = process_context()
        self.reports, sender = context.Pipe(duplex=False)
        self._child = context.Process(target=_run, args=(entrant, sender))
        self._child.start()
        sender.close()
        self._process = psutil.Process(self._child.pid)
        self._programs: list[psutil.Process] = []
        self._paused = False

    def set_paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            for process in self._started_programs() or [self._process]:
                with suppress(psutil.Error):
                    process.suspend() if paused else process.resume()
            if not paused:
                with suppress(psutil.Error):
                    self._process.resume()

    def resident_bytes(self) -> int:
        total = 0
        for process in (self._process, *self._started_programs()):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def end(self) -> int | None:
        """Kill it, and return the exit code that it had if it had ended by itself."""
        code = self._child.exitcode
        self._programs = []
        if code is None:
            with suppress(psutil.Error):
                self._process.suspend()  # so that it starts nothing while we look
            for process in (*self._started_programs(), self._process):
                with suppress(psutil.Error):
                    process.kill()
        self.reports.close()
        return code

    def wait_for_exit(self) -> None:
        self._child.join(1)

    def _started_programs(self) -> list[psutil.Process]:
        if self.entrant.starts_programs and not any(p.is_running() for p in self._programs):
            with suppress(psutil.Error):
                self._programs = self._process.children(recursive=True)
        return self._programs


def _run(entrant: Entrant, sender: "Connection[Any, Any]") -> None:
    try:
        for report in entrant.search():
            sender.send(report)
    except MemoryError:
        sender.send(GaveUp("it ran out of memory"))
    except Exception as fault:
        traceback.print_exc()
        sender.send(GaveUp(f"{type(fault).__name__}: {fault}"[:300], is_fault=True))
