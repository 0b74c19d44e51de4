"""Compiling each engine's kernel once, in a process of its own that no deadline cuts short."""

import hashlib
import os
import platform
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

_ENGINES = Path(__file__).parent
_KERNEL_FILES = ("records.py", "kernel.py", "kernel/*.py")
_MOST_USED = ("annealing", "routing", "tours", "shops")

KERNELS = tuple(
    dict.fromkeys(
        [*_MOST_USED, *sorted(path.parent.name for path in _ENGINES.glob("[a-z]*/kernel*"))]
    )
)
"""Packages of `engines`, in the order in which they are compiled while no job waits for one."""

_POLL_SECONDS = 0.04
_once = threading.Lock()


@cache
def cache_folder(name: str) -> Path:
    """Named after all that the machine code depends on, as Numba itself watches one file only."""
    numba = find_spec("numba")
    imports = "".join(path.read_text(encoding="utf-8") for path in _sources_of(name))
    used = [each for each in KERNELS if each == name or f"engines.{each}" in imports]
    sources = [_ENGINES / "jit.py", _ENGINES / "records.py"]
    sources += [path for each in used for path in _sources_of(each)]
    sources += [Path(numba.origin)] if numba and numba.origin else []
    # Whole seconds, which is all that a container image keeps.
    stamps = [(str(path), int(path.stat().st_mtime), path.stat().st_size) for path in sources]
    digest = hashlib.sha256(repr((stamps, sys.version, platform.machine())).encode()).hexdigest()
    root = os.environ.get("SOLVER_MCP_CACHE_DIR") or user_cache_path("solver-mcp", appauthor=False)
    return Path(root).expanduser().absolute() / f"{name}-{digest[:16]}"


def _sources_of(name: str) -> list[Path]:
    return [path for part in _KERNEL_FILES for path in sorted((_ENGINES / name).glob(part))]


def is_compiled(name: str) -> bool:
    return _is_marked(name, "ready")


def mark_compiled(name: str) -> None:
    (cache_folder(name) / "ready").touch()


def can_compile(name: str) -> bool:
    try:
        cache_folder(name).mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(cache_folder(name), os.W_OK)


def ask_for(name: str) -> None:
    """From any process: has this kernel compiled before those that nobody asked for."""
    if not is_compiled(name) and can_compile(name):
        (cache_folder(name) / "wanted").touch()


def wait_for(name: str, seconds_left: Callable[[], float]) -> bool:
    """Whether the kernel is compiled before the time is up."""
    ask_for(name)
    while not is_compiled(name) and can_compile(name) and seconds_left():
        time.sleep(min(_POLL_SECONDS, seconds_left()))
    return is_compiled(name)


def compile_in_background() -> None:
    """At most once. The compiler ends when it is done, or when this process does."""
    if _once.acquire(blocking=False) and (queue := _queue()):
        threading.Thread(target=_supervise, args=(_start(queue), queue), daemon=True).start()


def _is_marked(name: str, mark: str) -> bool:
    return os.path.exists(cache_folder(name) / mark)  # noqa: PTH110 (Path.exists may raise)


def _queue() -> list[str]:
    missing = [name for name in KERNELS if not is_compiled(name) and can_compile(name)]
    return sorted(missing, key=lambda name: not _is_marked(name, "wanted"))


def _start(queue: list[str]) -> subprocess.Popen[bytes]:
    code = "from solver_mcp.engines.precompile import main; main()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, *queue],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
    )


def _supervise(compiler: subprocess.Popen[bytes], queue: list[str]) -> None:
    """Numba cannot be interrupted, so a new compiler takes over when a job waits for another."""
    while True:
        with compiler:
            while compiler.poll() is None and not _keeps_a_job_waiting(queue):
                time.sleep(_POLL_SECONDS)
            if compiler.returncode is not None:
                return
            compiler.kill()
        queue = _queue()
        compiler = _start(queue)


def _keeps_a_job_waiting(queue: list[str]) -> bool:
    wanted = [_is_marked(name, "wanted") for name in queue if not is_compiled(name)]
    return any(wanted) and not wanted[0]
