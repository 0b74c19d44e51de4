"""Why a task has no plan, in its own terms, and what would give it one."""

from pddl_mcp.explain.explanation import Explanation, explain

__all__ = ["Explanation", "explain"]
