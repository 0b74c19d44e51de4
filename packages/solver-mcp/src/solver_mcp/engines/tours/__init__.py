"""Chained Lin-Kernighan search for one long tour. Only `kernel` imports Numba."""

from solver_mcp.engines.tours.search import NAME, load_kernel, run

__all__ = ["NAME", "load_kernel", "run"]
