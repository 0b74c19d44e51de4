"""The program that fills Numba's cache. Each engine with a kernel exports `load_kernel`."""

import gc
import os
import shutil
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from filelock import FileLock, Timeout

from solver_mcp.engines.kernel_cache import (
    KERNELS,
    cache_folder,
    is_compiled,
    is_wanted,
    mark_compiled,
)


def load_compiled_kernels() -> None:
    for name in filter(is_compiled, KERNELS):
        _load(name)


def compile_kernels(names: Iterable[str] = KERNELS) -> None:
    """Processes that do this at once share the work."""
    for patience in (0, -1):
        for name in names:
            with suppress(Timeout):
                _compile(name, patience)


def _compile(name: str, patience: float) -> None:
    if is_compiled(name):
        return
    (folder := cache_folder(name)).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock", patience):
        if not is_compiled(name):
            for damaged in filter(Path.is_dir, folder.iterdir()):
                shutil.rmtree(damaged)
            _load(name)
            mark_compiled(name)


def _load(name: str) -> None:
    import_module(f"{__package__}.{name}").load_kernel()


def main() -> None:
    [name] = sys.argv[1:]
    # On Windows, importing NumPy hangs while a thread reads descriptor 0 (numpy/numpy#24290).
    parent = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with, args=(parent, name), daemon=True).start()
    gc.disable()  # Numba makes many objects, and this process is soon over
    try:
        _compile(name, patience=-1)
    except Exception as fault:
        reason = f"{type(fault).__name__}: {fault}".partition("\n")[0][:200]
        (cache_folder(name) / "failed").write_text(reason, encoding="utf-8")
    os._exit(0)


def _end_with(parent: int, name: str) -> None:
    """A kernel that a job has asked for is finished all the same, for the next command."""
    os.read(parent, 1)
    if not is_wanted(name):
        os._exit(0)
