"""A task whose metric counts the steps added to an old plan and dropped from it.

Each old step gets a copy of its action that can be taken once, for free (Saetti and Scala, 2022).
The original actions, and the copies left untaken, violate preferences.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

from mcp_shared.pddl import Number, Plan, Step, Task
from mcp_shared.pddl.constraints import Constraint, Preference, TimedChange
from mcp_shared.pddl.formulas import (
    FALSE,
    Arithmetic,
    Effect,
    Literal,
    Quantity,
    conjunction,
    negation,
)
from mcp_shared.pddl.task import Metric
from pddl_mcp.compilations.metrics import violations

SEPARATION = Fraction(1, 1000)
_RESUMED = Literal("has resumed", ())
_ADDED, _DROPPED, _ANY = "added step", "dropped step", "any step"


def step_counts(plan: Plan) -> Counter[Step]:
    """Without their times."""
    return Counter(Step(step.action, step.arguments) for step in plan)


def counting_changes(task: Task, old: Plan, weight: Number | None = None) -> Task:
    """With a `weight`, the metric is so much a change, plus the task's own."""
    actions = {
        name: replace(action, preferences=(*action.preferences, _always_broken(_ADDED)))
        for name, action in task.actions.items()
    }
    predicates, untaken = dict(task.predicates), []
    for step, count in step_counts(old).items():
        action = task.actions[step.action]
        terms = tuple(each.name for each in action.parameters)
        for n in range(count):
            left, earlier = (Literal(f"left {k} {action.name}", terms) for k in (n, n - 1))
            predicates[left.predicate] = action.parameters
            untaken.append(Literal(left.predicate, step.arguments))
            name = f"kept {n} {action.name}"
            actions[name] = replace(
                action,
                name=name,
                precondition=conjunction(action.precondition, left, *[negation(earlier)][:n]),
                effects=(*action.effects, Effect(replace(left, positive=False))),
            )
    quantity: Quantity = violations(_ADDED)
    if untaken:
        quantity = Arithmetic("+", (quantity, violations(_DROPPED)))
    if weight is not None:
        own = task.metric or Metric(violations(_ANY), minimize=True)
        weighted = Arithmetic("*", (weight, quantity))
        quantity = Arithmetic("+" if own.minimize else "-", (weighted, own.quantity))
        for name, action in actions.items() if task.metric is None else ():
            actions[name] = replace(action, preferences=(*action.preferences, _always_broken(_ANY)))
    dropped = (Preference(_DROPPED, (Constraint("at end", (negation(f),)),)) for f in untaken)
    return replace(
        task,
        predicates=predicates,
        actions=actions,
        facts=(*task.facts, *(each.ground({}) for each in untaken)),
        preferences=(*task.preferences, *dropped),
        metric=Metric(quantity, minimize=True),
    )


def only_reordered(task: Task, old: Plan) -> Task:
    """Its plans have just the old steps, in any order and at any times."""
    counting = counting_changes(task, old)
    taken = (
        each.constraints[0].conditions[0] for each in counting.preferences[len(task.preferences) :]
    )
    return replace(
        counting,
        actions={name: each for name, each in counting.actions.items() if name not in task.actions},
        goal=conjunction(task.goal, *taken),
        preferences=(*task.preferences, *(Preference(p.name, ()) for p in task.all_preferences)),
        metric=task.metric,
    )


def own_steps(plan: Plan) -> Plan:
    return [replace(step, action=step.action.rpartition(" ")[2]) for step in plan]


def starting_after(task: Task, time: Number) -> Task:
    """A temporal task in which nothing starts, and no wait for an answer begins, until `time`."""

    def from_then(each: Constraint) -> Constraint:
        if each.operator != "always-within":
            return each
        trigger, answer = each.conditions
        return replace(each, conditions=(conjunction(_RESUMED, trigger), answer))

    return replace(
        task,
        predicates={**task.predicates, _RESUMED.predicate: ()},
        actions={
            name: replace(action, precondition=conjunction(action.precondition, _RESUMED))
            for name, action in task.actions.items()
        },
        facts=tuple(fact for fact in task.facts if fact[0] != _RESUMED.predicate),
        timed=(TimedChange(time, _RESUMED), *task.timed),
        constraints=tuple(map(from_then, task.constraints)),
        preferences=tuple(
            replace(each, constraints=tuple(map(from_then, each.constraints)))
            for each in task.preferences
        ),
    )


def without_the_wait(task: Task) -> tuple[Task, Number]:
    """Where nothing else reads the clock, a task that starts at once, and how much to delay its
    plans. One timed literal is enough to make a search far slower."""
    only_waits = [each.change for each in task.timed] == [_RESUMED]
    has_durations = any(action.timing for action in task.actions.values())
    if not (only_waits and has_durations) or any(each.times for each in task.all_constraints):
        return task, 0
    at_once = replace(task, timed=(), facts=(*task.facts, _RESUMED.ground({})))
    return at_once, task.timed[0].time + SEPARATION


def _always_broken(name: str) -> Preference:
    return Preference(name, (Constraint("at start", (FALSE,)),))
