"""The `diagnose` job: why the hard rules cannot be met, and what would cure that."""

from solver_mcp.diagnosis.job import diagnose

__all__ = ["diagnose"]
