"""Simulated annealing on the ground model. Only `kernel` imports Numba."""

from solver_mcp.engines.local.climb import NAME
from solver_mcp.engines.local.strategy import run

__all__ = ["NAME", "run"]
