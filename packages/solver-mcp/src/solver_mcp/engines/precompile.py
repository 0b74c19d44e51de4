"""The program that fills Numba's cache. Each engine with a kernel exports `load_kernel`."""

import os
import sys
import threading
from collections.abc import Iterable
from importlib import import_module

from solver_mcp.engines.kernel_cache import KERNELS, is_compiled, mark_compiled


def load_compiled_kernels() -> None:
    for name in filter(is_compiled, KERNELS):
        _load(name)


def compile_kernels(names: Iterable[str] = KERNELS) -> None:
    for name in names:
        _load(name)
        mark_compiled(name)


def _load(name: str) -> None:
    import_module(f"{__package__}.{name}").load_kernel()


def main() -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    compile_kernels(sys.argv[1:])
    os._exit(0)


def _end_with_the_parent() -> None:
    os.read(0, 1)
    os._exit(0)
