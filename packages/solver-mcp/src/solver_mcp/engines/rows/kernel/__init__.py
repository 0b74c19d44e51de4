"""The compiled inner loops. They allocate nothing, and run without the interpreter's lock."""

from solver_mcp.engines.rows.kernel.diagrams import intersect, measure_reach
from solver_mcp.engines.rows.kernel.master import advance

__all__ = ["advance", "intersect", "measure_reach"]
