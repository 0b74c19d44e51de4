"""Simulated annealing over lists, for any rules. Only `kernel` imports Numba."""

from solver_mcp.engines.lists.layout import Arrays
from solver_mcp.engines.lists.search import NAME, run
from solver_mcp.engines.lists.walker import load_kernel

__all__ = ["NAME", "Arrays", "load_kernel", "run"]
