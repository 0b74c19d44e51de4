"""Ways to confirm that a task has no plan, which share no code with pytyr."""

from collections.abc import Callable

from mcp_shared.pddl import Task
from pytyr_mcp.proving.second_opinion.enumeration import visit_every_state
from pytyr_mcp.proving.second_opinion.opinion import Opinion
from pytyr_mcp.proving.second_opinion.relaxation import find_unreachable_goals

METHODS: dict[str, Callable[[Task, int], Opinion | None]] = {
    "relaxed reachability": lambda task, _max_states: find_unreachable_goals(task),
    "enumeration": visit_every_state,
}
"""The one with the more telling reason first. Each gives None when it cannot decide."""

__all__ = ["METHODS", "Opinion"]
