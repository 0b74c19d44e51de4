"""The process that runs a job's handler."""

import faulthandler
import os
import re
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mcp_shared.contract import Failure, InvalidInput
from mcp_shared.jobs.events import End, Ending, Event, Order, as_line, crash
from mcp_shared.jobs.job import Handler, JobContext
from mcp_shared.jobs.launch import CAN_FORK
from mcp_shared.startup import long_lived_imports

_NO_RUNTIME = "Install Microsoft's Visual C++ Redistributable (x64), which the engines need."

folder: Path | None = None
"""That of the job which this process works on."""


def work(
    module: str, from_keeper: "Connection[Any, Any]", to_keeper: "Connection[Any, Any]"
) -> None:
    """A module may have a `warm_up`, which is called where there is no fork and time to spare."""
    if sys.platform != "win32":
        os.setsid()
    if not CAN_FORK:
        with suppress(Exception), long_lived_imports():  # else the job says what is wrong
            loaded = import_module(module)
            if not from_keeper.poll():
                getattr(loaded, "warm_up", bool)()
    try:
        order, job_folder = from_keeper.recv()
    except EOFError:
        return
    scratch = enter(job_folder)
    sending = threading.Lock()

    def send(event: Event) -> None:
        with sending:
            to_keeper.send_bytes(as_line(event))

    context: JobContext[Any] = JobContext(
        order.deadline, order.cores, order.memory_bytes, scratch, send
    )
    send(_handle(module, order, context))


def _handle(module: str, order: Order, context: JobContext[Any]) -> End:
    try:
        handlers: list[Handler[Any, Any]] = import_module(module).HANDLERS
        handler = {each.job.name: each for each in handlers}[order.job]
        request = handler.job.request.model_validate_json(order.request)
        context.offer(handler.function(request, context))
    except InvalidInput as invalid:
        return End(ending=Ending.REFUSED, findings=invalid.findings)
    except Failure as failure:
        return End(ending=Ending.CRASHED, findings=failure.findings)
    except MemoryError:
        return End(ending=Ending.MEMORY)
    except Exception as fault:
        traceback.print_exc()
        if isinstance(fault, ImportError | OSError) and re.search(
            r"DLL load failed|\.dll", str(fault)
        ):
            return crash(str(fault)[:300], _NO_RUNTIME)
        return crash(f"{type(fault).__name__}: {fault}"[:300])
    return End(ending=Ending.FINISHED)


def enter(job_folder: Path) -> Path:
    """Work in the job's scratch folder, which is returned, and print to its logs."""
    global folder
    folder = job_folder
    # The descriptors themselves, so that native code and children are caught too.
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        with (folder / name).open("ab") as log:
            os.dup2(log.fileno(), descriptor)
    faulthandler.enable()
    (scratch := folder / "scratch").mkdir(exist_ok=True)
    os.chdir(scratch)
    return scratch
