"""Compiling the local search once, in a process of its own that no deadline cuts short."""

import hashlib
import os
import platform
import subprocess
import sys
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
_lock = threading.Lock()
_compilers: list[subprocess.Popen[bytes]] = []


@cache
def cache_folder() -> Path:
    """Named after all that the machine code depends on, as Numba itself watches one file only."""
    local, numba = _PACKAGE / "engines" / "local", find_spec("numba")
    sources = [local / "records.py", *sorted(local.glob("kernel/*.py"))]
    sources += [Path(numba.origin)] if numba and numba.origin else []
    stamps = [(str(path), path.stat().st_mtime, path.stat().st_size) for path in sources]
    name = hashlib.sha256(repr((stamps, sys.version, platform.machine())).encode()).hexdigest()[:16]
    root = os.environ.get("SOLVER_MCP_CACHE_DIR") or user_cache_path("solver-mcp", appauthor=False)
    return Path(root).expanduser().absolute() / name


def is_compiled() -> bool:
    return os.path.exists(cache_folder() / "ready")  # noqa: PTH110 (Path.exists may raise)


def mark_compiled() -> None:
    (cache_folder() / "ready").touch()


def can_compile() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(cache_folder(), os.W_OK)


def compile_in_background() -> None:
    """At most once. The compiler ends when it is done, or when this process does."""
    with _lock:
        if _compilers or is_compiled() or not can_compile():
            return
        code = "from solver_mcp.engines.local.compiler import main; main()"
        compiler = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        _compilers.append(compiler)
        threading.Thread(target=_reap, args=(compiler,), daemon=True).start()


def _reap(compiler: subprocess.Popen[bytes]) -> None:
    with compiler:
        compiler.wait()
