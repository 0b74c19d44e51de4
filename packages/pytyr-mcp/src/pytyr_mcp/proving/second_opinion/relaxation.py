"""Goals that stay out of reach even in an easier task, where no fact is ever lost."""

from collections import deque

from mcp_shared.pddl import Task
from mcp_shared.pddl.formulas import (
    TRUE,
    Comparison,
    Condition,
    Literal,
    conjunction,
    conjuncts,
    rewrite,
)
from mcp_shared.pddl.rules import saturate
from mcp_shared.pddl.state import State
from mcp_shared.pddl.task import Rule
from pytyr_mcp.proving.second_opinion.opinion import Opinion, name_goals


def find_unreachable_goals(task: Task) -> Opinion | None:
    state = State(task)
    deque(saturate(state, _relaxed_rules(task)), maxlen=0)
    missed = [goal for goal in conjuncts(task.goal) if not state.holds(_relax(goal, task), {})]
    if not missed:
        return None
    reason = (
        f"The goal needs {name_goals(missed)}, which no sequence of actions can make true, "
        "even if no action ever made a fact false."
    )
    return Opinion(solvable=False, reason=reason)


def _relaxed_rules(task: Task) -> list[Rule]:
    rules = [Rule(rule.head, rule.variables, _relax(rule.body, task)) for rule in task.rules]
    for action in task.actions.values():
        for effect in action.effects:
            if isinstance(effect.change, Literal) and effect.change.positive:
                body = _relax(conjunction(action.precondition, effect.condition), task)
                rules.append(Rule(effect.change, action.parameters + effect.variables, body))
    return rules


def _relax(condition: Condition, task: Task) -> Condition:
    """Grant every comparison, and that any fact which actions change can be false."""

    def grant(part: Condition) -> Condition:
        negated = (
            isinstance(part, Literal) and not part.positive and part.predicate in task.changing
        )
        return TRUE if negated or isinstance(part, Comparison) else part

    return rewrite(condition, grant)
