"""From JSON text to a checked problem."""

from solver_mcp.spec.problem import Problem
from solver_mcp.spec.reader import read_spec

__all__ = ["Problem", "read_spec"]
