"""Action costs as the small whole numbers that Fast Downward needs."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd, lcm

from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.formulas import TOTAL_COST, Effect, Fluent, Update, whole

# It adds costs up in 30 bits, and does not notice an overflow.
_LARGEST_COST = 100_000
_TOTAL = TOTAL_COST.ground({})


@dataclass(frozen=True)
class IntegerCosts:
    are_exact: bool = True
    unit: Number = 1
    initial: Number = 0

    def as_metric(self, cost: int) -> Number:
        return whole(self.initial + cost * self.unit)


def integer_costs(task: Task) -> tuple[Task, IntegerCosts]:
    """Where no exact scale is small enough, costs are dropped and nothing can be proved best."""
    if task.metric is None:
        return task, IntegerCosts()
    amounts = [update.amount for update in task.updates]
    read = {amount.function for amount in amounts if isinstance(amount, Fluent)}
    values = {fluent: value for fluent, value in task.values.items() if fluent[0] in read}
    costs = {*values.values(), *(each for each in amounts if isinstance(each, int | Fraction))}
    scale = lcm(*(cost.denominator for cost in costs))
    unit = Fraction(gcd(*(int(cost * scale) for cost in costs)) or 1, scale)
    if max(costs, default=0) / unit > _LARGEST_COST:
        return replace(task, metric=None), IntegerCosts(are_exact=False)

    def scaled(effect: Effect) -> Effect:
        change = effect.change
        if isinstance(change, Update) and isinstance(change.amount, int | Fraction):
            return replace(effect, change=replace(change, amount=int(change.amount / unit)))
        return effect

    actions = {
        n: replace(a, effects=tuple(map(scaled, a.effects))) for n, a in task.actions.items()
    }
    values = {_TOTAL: 0, **{fluent: int(value / unit) for fluent, value in values.items()}}
    return replace(task, actions=actions, values=values), IntegerCosts(
        True, unit, task.values[_TOTAL]
    )
