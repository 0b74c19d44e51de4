"""Whole numbers in place of decimals, for an engine that computes in floating point.

There 0.3 - 0.1 - 0.1 is less than 0.1, which is enough to lose a plan or to fake a proof.
"""

from dataclasses import replace
from fractions import Fraction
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
    subexpressions,
    whole,
)
from mcp_shared.pddl.task import Action, Metric


def in_whole_numbers(task: Task, largest: int) -> tuple[Task, int]:
    """A task with the same plans, and the factor: 1, if none makes all its numbers whole."""
    parts = [part for quantity in task.quantities for part in subexpressions(quantity)]
    numbers = [*task.values.values(), *(each for each in parts if isinstance(each, int | Fraction))]
    scale = lcm(*(number.denominator for number in numbers))
    operations = (each for each in (*parts, *task.updates) if isinstance(each, Arithmetic | Update))
    only_adds = all(
        each.operator not in ("*", "/", "scale-up", "scale-down") for each in operations
    )
    fits = all(-largest < number * scale < largest for number in numbers)
    return (_Scaling(scale).task(task), scale) if scale > 1 and only_adds and fits else (task, 1)


class _Scaling:
    """Every function and constant grows by one factor. Time does not."""

    def __init__(self, factor: int) -> None:
        self._factor = factor

    def task(self, task: Task) -> Task:
        metric = task.metric and Metric(self._quantity(task.metric.quantity), task.metric.minimize)
        return replace(
            task,
            actions={name: self._action(action) for name, action in task.actions.items()},
            strata=tuple(
                tuple(replace(rule, body=self._condition(rule.body)) for rule in stratum)
                for stratum in task.strata
            ),
            values={fluent: self._number(value) for fluent, value in task.values.items()},
            goal=self._condition(task.goal),
            metric=metric,
        )

    def _action(self, action: Action) -> Action:
        timing = action.timing and replace(
            action.timing,
            duration=tuple(
                replace(c, right=self._unscaled(c.right)) for c in action.timing.duration
            ),
            over_all=self._condition(action.timing.over_all),
            end_condition=self._condition(action.timing.end_condition),
            end_effects=tuple(map(self._effect, action.timing.end_effects)),
        )
        effects = tuple(map(self._effect, action.effects))
        return replace(
            action,
            precondition=self._condition(action.precondition),
            effects=effects,
            timing=timing,
        )

    def _effect(self, effect: Effect) -> Effect:
        change = effect.change
        if isinstance(change, Update):
            change = replace(change, amount=self._quantity(change.amount))
        return Effect(change, self._condition(effect.condition), effect.variables)

    def _condition(self, condition: Condition) -> Condition:
        def scaled(part: Condition) -> Condition:
            if not isinstance(part, Comparison):
                return part
            return replace(part, left=self._quantity(part.left), right=self._quantity(part.right))

        return rewrite(condition, scaled)

    def _quantity(self, quantity: Quantity) -> Quantity:
        if isinstance(quantity, Arithmetic):
            return Arithmetic(quantity.operator, tuple(map(self._quantity, quantity.operands)))
        if isinstance(quantity, Fluent):
            is_time = quantity in (DURATION, TOTAL_TIME)
            return Arithmetic("*", (self._factor, quantity)) if is_time else quantity
        return self._number(quantity)

    def _unscaled(self, quantity: Quantity) -> Quantity:
        if isinstance(quantity, Arithmetic):
            return Arithmetic(quantity.operator, tuple(map(self._unscaled, quantity.operands)))
        return (
            Arithmetic("/", (quantity, self._factor)) if isinstance(quantity, Fluent) else quantity
        )

    def _number(self, number: Number) -> Number:
        return whole(number * self._factor)
