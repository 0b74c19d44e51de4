"""OR-Tools CP-SAT on the ground model."""

from solver_mcp.engines.cpsat.search import NAME, run

__all__ = ["NAME", "run"]
