"""Ways to test a claim that a task has no plan, which share no code with pytyr."""

from collections.abc import Callable
from dataclasses import dataclass

from mcp_shared.pddl import Plan, Task
from mcp_shared.pddl.blame import blame_unreachable_goal
from mcp_shared.pddl.formulas import conjuncts
from mcp_shared.pddl.printing import show_first
from mcp_shared.pddl.relaxation import TooMuchWork
from mcp_shared.pddl.successors import reachable_states

EXACT_METHOD = "exact second method"

_SLIGHT_EFFORT, _GREAT_EFFORT = 20_000, 5_000_000


@dataclass(frozen=True)
class Opinion:
    reason: str
    plan: Plan | None = None
    """A shortest one, if there is a plan after all."""


def opinion_on_small_task(task: Task, max_states: int) -> Opinion | None:
    """A missing fact is the more telling reason, so it is looked for first."""
    return _blame(task, _SLIGHT_EFFORT) or _visit_every_state(task, max_states)


METHODS: dict[str, Callable[[Task, int], Opinion | None]] = {
    "reachability, then enumeration": opinion_on_small_task,
    "reachability at length": lambda task, _max_states: _blame(task, _GREAT_EFFORT),
}
"""Each gives None when it cannot decide."""


def _blame(task: Task, effort: int) -> Opinion | None:
    try:
        blame = blame_unreachable_goal(task, effort)
    except TooMuchWork:
        return None
    return Opinion(blame.reason) if blame else None


def _visit_every_state(task: Task, max_states: int) -> Opinion | None:
    never_met, visited = list(conjuncts(task.goal)), 0
    for plan, state in reachable_states(task):
        if state.holds(task.goal, {}):
            return Opinion("A state that meets the goal can be reached.", plan)
        never_met = [goal for goal in never_met if not state.holds(goal, {})]
        if (visited := visited + 1) > max_states:
            return None
    opening = f"Every reachable state was visited, {visited:,} in all"
    if never_met:
        return Opinion(f"{opening}, and none has {show_first(never_met)}.")
    reason = f"{opening}. Each part of the goal holds in some, but none has all parts at once."
    return Opinion(reason)
