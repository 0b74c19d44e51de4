"""From JSON text to a checked problem, and from that to the engines' model."""

from solver_mcp.spec.grounding import Grounding, ground
from solver_mcp.spec.problem import Problem
from solver_mcp.spec.reader import read_spec

__all__ = ["Grounding", "Problem", "ground", "read_spec"]
