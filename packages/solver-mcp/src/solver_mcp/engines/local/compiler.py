"""The program that fills Numba's cache."""

import os
import threading

import numpy as np

from solver_mcp.compiling import mark_compiled
from solver_mcp.engines.local.layout import Arrays
from solver_mcp.engines.local.walker import Walker
from solver_mcp.model import Model


def load_kernel() -> None:
    """Every model has the same types, so the smallest will do."""
    Walker(Arrays(Model(np.ones((1, 1), bool), [])), seed=0).load([0])


def compile_kernel() -> None:
    load_kernel()
    mark_compiled()


def main() -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    compile_kernel()
    os._exit(0)


def _end_with_the_parent() -> None:
    os.read(0, 1)
    os._exit(0)
