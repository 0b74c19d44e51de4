"""The processes below this one: measuring them and ending them."""

import ctypes
import os
import signal
import sys
import time
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, keep in the family a process whose parent dies or that makes itself a daemon."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def resident_bytes() -> int:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError, psutil.Error):
        if sys.platform == "win32":
            head = psutil.Process(leader)
            for process in [*head.children(recursive=True), head]:
                process.kill()
        else:
            os.killpg(leader, signal.SIGKILL)


def kill_family(leader: int) -> None:
    """Return once no descendant is left, in the leader's process group or outside it."""
    family = psutil.Process().children(recursive=True)
    kill_group(leader)
    while family:
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.001)
        _reap()
        family = psutil.Process().children(recursive=True)


def _reap() -> None:
    if sys.platform != "win32":
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
