"""Starting a job's keeper: from a fork server, or as a new interpreter where there is no fork."""

import atexit
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from multiprocessing.context import ForkContext, SpawnContext

START_METHOD = "MCP_START_METHOD"
CAN_FORK = hasattr(os, "fork") and os.environ.get(START_METHOD) != "spawn"
_SECRETS = ("MCP_AUTH_TOKEN", "MCP_QUEUE_URL")  # a job's output goes to its caller


@dataclass(frozen=True)
class Pipes:
    lifeline: IO[bytes]
    events: IO[bytes]


class Launcher(Protocol):
    def warm_up(self) -> None: ...

    def launch(self) -> Pipes: ...

    def close(self) -> None: ...


def process_context() -> "ForkContext | SpawnContext":
    """For a handler that runs Python in processes of its own. Start them before any thread."""
    return multiprocessing.get_context("fork") if CAN_FORK else multiprocessing.get_context("spawn")


class ForkLauncher:
    def __init__(self, module: str, variables: Mapping[str, str] | None = None) -> None:
        self._module, self._variables = module, variables or {}
        self._lock = threading.RLock()
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        atexit.register(self.close)

    def warm_up(self) -> None:
        self._control()

    def launch(self) -> Pipes:
        keeper_reads, lifeline = os.pipe()
        events, keeper_writes = os.pipe()
        pipes = Pipes(os.fdopen(lifeline, "wb"), os.fdopen(events, "rb"))
        try:
            with self._lock:
                socket.send_fds(self._control(), [b"j"], [keeper_reads, keeper_writes])
        finally:
            os.close(keeper_reads)
            os.close(keeper_writes)
        return pipes

    def close(self) -> None:
        with self._lock:
            if self._server:
                process, control = self._server
                control.close()
                process.kill()
                process.wait()
                self._server = None

    def _control(self) -> socket.socket:
        with self._lock:
            if self._server is None or self._server[0].poll() is not None:
                self.close()
                ours, theirs = socket.socketpair()
                with theirs:
                    process = _start(
                        "forkserver", self._module, self._variables, theirs, subprocess.DEVNULL
                    )
                    self._server = process, ours
            return self._server[1]


class SpawnLauncher:
    """Once warmed up, it holds a spare keeper, whose worker imports the engines ahead."""

    def __init__(self, module: str, variables: Mapping[str, str] | None = None) -> None:
        self._module, self._variables = module, {**(variables or {}), START_METHOD: "spawn"}
        self._lock = threading.Lock()
        self._spare: subprocess.Popen[bytes] | None = None
        atexit.register(self.close)

    def warm_up(self) -> None:
        with self._lock:
            self._spare = self._spare or self._new_keeper()

    def launch(self) -> Pipes:
        with self._lock:
            spare, self._spare = self._spare, self._spare and self._new_keeper()
        if spare and spare.poll() is None:
            return _pipes_of(spare)
        if spare:
            spare.communicate()
        return _pipes_of(self._new_keeper())

    def close(self) -> None:
        """Each keeper ends when its lifeline closes."""
        with self._lock:
            if spare := self._spare:
                self._spare = None
                spare.communicate()

    def _new_keeper(self) -> subprocess.Popen[bytes]:
        keeper = _start("keeper", self._module, self._variables, subprocess.PIPE, subprocess.PIPE)
        threading.Thread(target=keeper.wait, daemon=True).start()
        return keeper


def _pipes_of(keeper: subprocess.Popen[bytes]) -> Pipes:
    assert keeper.stdin
    assert keeper.stdout
    return Pipes(keeper.stdin, keeper.stdout)


def _start(
    program: str, module: str, variables: Mapping[str, str], stdin: Any, stdout: int
) -> subprocess.Popen[bytes]:
    code = (
        "import os, sys; sys.path[:] = os.environ.pop('MCP_JOB_PATH').split(os.pathsep); "
        f"from mcp_shared.jobs.{program} import main; main({module!r})"
    )
    inherited = {name: value for name, value in os.environ.items() if name not in _SECRETS}
    environment = inherited | {
        **variables,
        # Absolute, because a worker changes its directory.
        "MCP_JOB_PATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "OPENBLAS_NUM_THREADS": "1",  # importing NumPy would otherwise start threads before a fork
    }
    # In a session of its own, a keeper survives a signal to the server's group, and clears up.
    return subprocess.Popen(
        [sys.executable, "-u", "-X", "utf8", "-c", code],
        stdin=stdin,
        stdout=stdout,
        env=environment,
        start_new_session=True,
    )
