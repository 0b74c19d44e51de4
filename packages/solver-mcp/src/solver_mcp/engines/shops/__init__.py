"""Tabu search for the least makespan. Only `kernel` imports Numba."""

from solver_mcp.engines.shops.bounds import lower_bound
from solver_mcp.engines.shops.search import NAME, load_kernel, run

__all__ = ["NAME", "load_kernel", "lower_bound", "run"]
