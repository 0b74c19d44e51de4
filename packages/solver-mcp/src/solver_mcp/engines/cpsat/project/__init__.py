"""Start times as intervals, on top of the variables that say which value each entity has."""

from solver_mcp.engines.cpsat.project.encoding import (
    ProjectEncoding,
    project_size,
    project_tuning,
    relevant_to,
)

__all__ = ["ProjectEncoding", "project_size", "project_tuning", "relevant_to"]
