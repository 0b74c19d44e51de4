"""The compiled inner loop. It allocates nothing, and runs without the interpreter's lock."""

from solver_mcp.engines.rich_routing.kernel.annealing import advance

__all__ = ["advance"]
