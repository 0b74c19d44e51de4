"""The same task, in a form that pytyr grounds correctly."""

from dataclasses import replace

from mcp_shared.pddl import Task
from mcp_shared.pddl.formulas import Effect, Literal, conjunction, conjuncts, negation
from mcp_shared.pddl.task import Action


def guard_deletes(task: Task) -> Task:
    """Delete a fact only when it is true, which changes no state.

    pytyr's grounder drops a whole action if it deletes a fact that can never be true, and its
    searches then deny plans that exist, or miss the cheapest.
    """
    actions = {
        name: replace(action, effects=tuple(_guarded(each, action) for each in action.effects))
        for name, action in task.actions.items()
    }
    return replace(task, actions=actions)


def _guarded(effect: Effect, action: Action) -> Effect:
    if not isinstance(effect.change, Literal) or effect.change.positive:
        return effect
    fact = negation(effect.change)
    if fact in conjuncts(conjunction(action.precondition, effect.condition)):
        return effect
    return replace(effect, condition=conjunction(effect.condition, fact))
