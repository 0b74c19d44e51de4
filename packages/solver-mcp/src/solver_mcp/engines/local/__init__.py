"""Simulated annealing on the ground model. Only `kernel` imports Numba."""

from solver_mcp.engines.local.climb import NAME
from solver_mcp.engines.local.strategy import run
from solver_mcp.engines.local.walker import load_kernel

__all__ = ["NAME", "load_kernel", "run"]
