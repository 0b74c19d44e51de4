"""Jobs that misbehave in the ways that engines do."""

import ctypes
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from pydantic import BaseModel

from mcp_shared.contract import Failure, Finding, InvalidInput, Outcome
from mcp_shared.jobs import Handler, Job
from mcp_shared.processes.child import _spares, start_spares
from mcp_shared.processes.pool import Pool
from mcp_shared.processes.race import Race


class Deed(BaseModel):
    name: str
    argument: str = ""


class Said(BaseModel):
    text: str


ACT = Job("act", Deed, Said)


def echo(argument, context):
    return argument


def report(_, context):
    return f"{context.cores} {context.scratch} {threading.active_count()}"


def shout(_, context):
    print("from python")
    os.write(2, b"from a descriptor")
    ctypes.CDLL(None).puts(b"from C")
    ctypes.CDLL(None).fflush(None)
    return "done"


def hang(pid_file, context):
    """Start a child and a daemon, then keep the interpreter's lock for ever."""
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    children = [subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True)]
    context.offer(Said(text="so far"))
    context.progress("hanging")
    if pid_file:
        partial = Path(pid_file + ".partial")
        partial.write_text(" ".join(map(str, [os.getpid(), *(each.pid for each in children)])))
        partial.replace(pid_file)
    re.match(r"(a+)+$", "a" * 99 + "b")


def bloat(_, context):
    subprocess.run([sys.executable, "-c", "import time; x = b'x' * 2**29; time.sleep(600)"])


def wait_for(path, context):
    Path(path + ".waiting").touch()
    while not Path(path).exists():
        time.sleep(0.01)
    return "released"


def deliver_and_wait(path, context):
    context.deliver(Said(text="first"))
    wait_for(path, context)
    context.deliver(Said(text="second"))
    return "delivered"


def tell_secrets(_, context):
    return " ".join(value for name, value in os.environ.items() if name.startswith("MCP_"))


def lack_an_engine(_, context):
    raise Failure(Outcome.ERROR, [Finding.error("engine_missing", "There is no engine.")])


def lack_the_runtime(_, context):
    raise ImportError("DLL load failed while importing _engine")


def square(number):
    print("squaring")
    return number * number, os.getpid(), Path.cwd().name


def count_down():
    yield from (2, 1)


def pool_and_race(_, context):
    with Pool(square, 2, 2**30) as pool:
        ends = sorted(end for _, end in pool.map(range(4), 60))
    with Race(1, 2**30, context.deadline) as race:
        race.enter("a", count_down)
        race.enter("b", count_down)
        reports = sorted(race.reports())
    return json.dumps([os.getpid(), ends, reports])


def warm_up():
    if folder := os.environ.get("TOY_SPARES"):
        start_spares(__name__, 1)
        [(child, _, loaded)] = _spares
        loaded.poll(60)
        Path(folder, f"{os.getpid()} {child.pid}").touch()


def refuse(_, context):
    context.offer(Said(text="too soon"))
    raise InvalidInput(Finding.error("nonsense", "That makes no sense."))


def throw(_, context):
    raise KeyError("lost")


def segfault(_, context):
    ctypes.string_at(0)


HANDLERS = [
    Handler(ACT, lambda deed, context: Said(text=globals()[deed.name](deed.argument, context)))
]
