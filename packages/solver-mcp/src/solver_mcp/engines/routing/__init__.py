"""Vehicle routing, by PyVRP and by a compiled ruin and recreate. Only `kernel` imports Numba."""

from solver_mcp.engines.routing.annealer import load_kernel
from solver_mcp.engines.routing.search import NAME, run

__all__ = ["NAME", "load_kernel", "run"]
