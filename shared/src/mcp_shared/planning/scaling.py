"""Whole numbers in place of decimals, for an engine that computes in floating point.

There 0.3 - 0.1 - 0.1 is less than 0.1, which is enough to lose a plan or to fake a proof.
"""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import lcm

from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.formulas import (
    DURATION,
    TOTAL_TIME,
    Arithmetic,
    Comparison,
    Condition,
    Effect,
    Fluent,
    Quantity,
    Update,
    rewrite,
    whole,
)
from mcp_shared.pddl.task import Action, Metric


def in_whole_numbers(task: Task, largest: int) -> tuple[Task, int]:
    """A task with the same plans, and the factor: 1, if none makes all its numbers whole."""
    if task.uses_pddl3 or task.timed:
        return task, 1
    numbers = [
        *task.values.values(),
        *(q for q in task.quantities if isinstance(q, int | Fraction)),
    ]
    scale = lcm(*(number.denominator for number in numbers))
    only_adds = task.operators.isdisjoint(("*", "/", "scale-up", "scale-down"))
    fits = all(-largest < number * scale < largest for number in numbers)
    return (scaled(task, scale), scale) if scale > 1 and only_adds and fits else (task, 1)


def scaled(task: Task, factor: Number) -> Task:
    """Every function and constant times `factor`, in a task that only adds. Time stays."""

    def quantity(each: Quantity) -> Quantity:
        if isinstance(each, Arithmetic):
            return Arithmetic(each.operator, tuple(map(quantity, each.operands)))
        if isinstance(each, Fluent):
            return Arithmetic("*", (factor, each)) if each in (DURATION, TOTAL_TIME) else each
        return whole(each * factor)

    def as_time(each: Quantity) -> Quantity:
        if isinstance(each, Arithmetic):
            return Arithmetic(each.operator, tuple(map(as_time, each.operands)))
        return Arithmetic("/", (each, factor)) if isinstance(each, Fluent) else each

    def comparison(part: Condition) -> Condition:
        if isinstance(part, Comparison):
            return replace(part, left=quantity(part.left), right=quantity(part.right))
        return part

    def effect(each: Effect) -> Effect:
        change = each.change
        if isinstance(change, Update):
            change = replace(change, amount=quantity(change.amount))
        return Effect(change, condition(each.condition), each.variables)

    def action(each: Action) -> Action:
        if each.timing:
            bounds = tuple(replace(c, right=as_time(c.right)) for c in each.timing.duration)
            each = replace(each, timing=replace(each.timing, duration=bounds))
        return each.rewritten(effect, condition)

    condition = partial(rewrite, change=comparison)
    return replace(
        task,
        actions={name: action(each) for name, each in task.actions.items()},
        strata=tuple(tuple(replace(r, body=condition(r.body)) for r in rs) for rs in task.strata),
        values={fluent: whole(value * factor) for fluent, value in task.values.items()},
        goal=condition(task.goal),
        metric=task.metric and Metric(quantity(task.metric.quantity), task.metric.minimize),
    )
