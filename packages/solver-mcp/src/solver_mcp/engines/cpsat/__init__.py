"""OR-Tools CP-SAT on the ground model."""

from solver_mcp.engines.cpsat.encoding import size
from solver_mcp.engines.cpsat.feasibility import decide
from solver_mcp.engines.cpsat.order_search import is_promising, run_if_in_doubt, run_in_order
from solver_mcp.engines.cpsat.search import NAME, run
from solver_mcp.engines.cpsat.solver import TINY

__all__ = [
    "NAME",
    "TINY",
    "decide",
    "is_promising",
    "run",
    "run_if_in_doubt",
    "run_in_order",
    "size",
]
