"""Having the kernels compiled, each in a process of its own that no deadline cuts short."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mcp_shared.contract import Failure
from mcp_shared.jobs import JobSettings
from mcp_shared.settings import load_settings
from solver_mcp.engines.kernel_cache import (
    KERNELS,
    POLL_SECONDS,
    cache_folder,
    is_pending,
    is_wanted,
)


class BackgroundCompiler:
    """What a job waits for comes first. The others are begun only while nothing searches."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._supervisor: threading.Thread | None = None
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._searches = 0

    def start(self) -> None:
        with self._lock:
            if self._supervisor is None:  # each new server tries once more
                for name in KERNELS:
                    with suppress(OSError):
                        (cache_folder(name) / "failed").unlink()
            elif self._supervisor.is_alive():
                return
            self._supervisor = threading.Thread(target=self._supervise, daemon=True)
            self._supervisor.start()

    @contextmanager
    def searching(self) -> Iterator[None]:
        self.start()
        self._searches += 1
        try:
            yield
        finally:
            self._searches -= 1

    def _supervise(self) -> None:
        cores, is_first = 0, True
        while (pending := list(filter(is_pending, KERNELS))) or self._running:
            cores = cores or _cores()
            for name in [name for name, each in self._running.items() if each.poll() is not None]:
                self._end(name)
            pending = list(filter(is_pending, pending))
            if wanted := list(filter(is_wanted, pending)):
                # Numba cannot be interrupted, and the job needs the cores.
                for name in [name for name in self._running if name in set(pending) - set(wanted)]:
                    self._running[name].kill()
                    self._running.pop(name).communicate()
            for name in (wanted or pending * (is_first or not self._searches))[:cores]:
                if name not in self._running and len(self._running) < cores:
                    self._running[name] = _start(name)
            is_first = False
            time.sleep(POLL_SECONDS)

    def _end(self, name: str) -> None:
        (compiler := self._running.pop(name)).communicate()
        if is_pending(name):
            reason = f"the compiler ended with code {compiler.returncode}"
            (cache_folder(name) / "failed").write_text(reason, encoding="utf-8")


def _cores() -> int:
    with suppress(Failure):  # each call reports a bad setting
        return load_settings(JobSettings).cores
    return 1


def _start(name: str) -> subprocess.Popen[bytes]:
    """It holds none of our output streams, so that no one who reads them waits for it."""
    code = "from solver_mcp.engines.precompile import main; main()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


COMPILER = BackgroundCompiler()
