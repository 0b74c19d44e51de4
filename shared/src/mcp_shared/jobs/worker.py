"""The process that runs a job's handler."""

import faulthandler
import os
import sys
import threading
import traceback
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mcp_shared.contract import Failure, InvalidInput
from mcp_shared.jobs.events import End, Ending, Event, Order, as_line, crash
from mcp_shared.jobs.job import Handler, JobContext


def work(module: str, order: Order, to_keeper: "Connection[Any, Any]", folder: Path) -> None:
    if sys.platform != "win32":
        os.setsid()
    _capture_output(folder)
    scratch = folder / "scratch"
    scratch.mkdir()
    os.chdir(scratch)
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
        return crash(f"{type(fault).__name__}: {fault}"[:300])
    return End(ending=Ending.FINISHED)


def _capture_output(folder: Path) -> None:
    """Redirect the descriptors themselves, so that native code and children are caught too."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        with (folder / name).open("ab") as log:
            os.dup2(log.fileno(), descriptor)
    faulthandler.enable()
