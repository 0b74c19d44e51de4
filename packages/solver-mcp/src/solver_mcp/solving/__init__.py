"""The `solve` job."""

from solver_mcp.solving.job import solve

__all__ = ["solve"]
