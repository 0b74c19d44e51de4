"""The `solve` job."""

from solver_mcp.solving.portfolio import solve

__all__ = ["solve"]
