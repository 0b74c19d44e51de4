"""A single-threaded process that has imported the engines, and forks one keeper a job.

multiprocessing's own fork server re-imports the caller's main script in every child, which
would rerun any program that uses the Python API without a `__main__` guard.
"""

import os
import signal
import socket
import traceback
from contextlib import suppress
from importlib import import_module

from mcp_shared.jobs.keeper import keep
from mcp_shared.startup import long_lived_imports


def main(module: str) -> None:
    """Serve the socket on standard input, where each message holds a job's two pipes."""
    # If it fails, the worker imports it again, and can report what is wrong.
    with suppress(Exception), long_lived_imports():
        import_module(module)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while pipes := socket.recv_fds(control, 1, 2)[1]:
        if os.fork() == 0:
            control.close()
            _become_keeper(module, *pipes)
        for pipe in pipes:
            os.close(pipe)
    os._exit(0)  # unloading the engines would only hold the server's stderr open for longer


def _become_keeper(module: str, lifeline: int, events: int) -> None:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        keep(module, os.fdopen(lifeline, "rb"), os.fdopen(events, "wb"), "fork")
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
