"""Where each engine's compiled kernel is kept, and whether it is ready."""

import hashlib
import json
import os
import platform
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from mcp_shared.settings import is_writable

POLL_SECONDS = 0.04
_ENGINES = Path(__file__).parent
_KERNEL_FILES = ("records.py", "kernel.py", "kernel/*.py")
_MOST_USED = ("annealing", "rows", "routing", "tours", "shops")

KERNELS = tuple(
    dict.fromkeys(
        [*_MOST_USED, *sorted(path.parent.name for path in _ENGINES.glob("[a-z]*/kernel*"))]
    )
)
"""Packages of `engines`, in the order in which they are compiled while no job waits for one."""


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
    """False too where a file has been damaged or lost since."""
    folder = cache_folder(name)
    try:
        sums: dict[str, int] = json.loads((folder / "ready").read_bytes())
        return all(_checksum(folder / file) == expected for file, expected in sums.items())
    except (OSError, ValueError):
        return False


def mark_compiled(name: str) -> None:
    folder = cache_folder(name)
    sums = {str(path.relative_to(folder)): _checksum(path) for path in folder.glob("*/*.nb?")}
    (folder / "ready").write_text(json.dumps(sums), encoding="utf-8")


def _checksum(path: Path) -> int:
    status = path.stat()
    return _checksum_as_of(path, status.st_mtime_ns, status.st_size)


@cache
def _checksum_as_of(path: Path, *_stamp: int) -> int:
    return zlib.crc32(path.read_bytes())


def can_be_saved(name: str) -> bool:
    try:
        cache_folder(name).mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return is_writable(cache_folder(name))


def failure_of(name: str) -> str | None:
    """Why the last attempt to compile it failed, if it did."""
    with suppress(OSError):
        return (cache_folder(name) / "failed").read_text(encoding="utf-8")
    return None


def ask_for(name: str) -> None:
    """From any process: has this kernel compiled before those that nobody asked for."""
    if not is_compiled(name) and can_be_saved(name):
        (cache_folder(name) / "wanted").touch()


def is_wanted(name: str) -> bool:
    return os.path.exists(cache_folder(name) / "wanted")  # noqa: PTH110 (Path.exists may raise)


def is_pending(name: str) -> bool:
    """Whether it is still to be compiled, and can be."""
    return not is_compiled(name) and can_be_saved(name) and failure_of(name) is None


def wait_for(name: str, seconds_left: Callable[[], float]) -> bool:
    """Whether the kernel is compiled before the time is up."""
    ask_for(name)
    while is_pending(name) and seconds_left():
        time.sleep(min(POLL_SECONDS, seconds_left()))
    return is_compiled(name)
