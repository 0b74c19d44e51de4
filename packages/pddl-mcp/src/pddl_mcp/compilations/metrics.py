"""A metric over preferences and steps, as effects on functions that any engine can minimize."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.formulas import (
    IS_VIOLATED,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    Arithmetic,
    Condition,
    Effect,
    Fluent,
    Ground,
    Quantity,
    Update,
    Variable,
    fluents_in,
    replace_fluents,
)
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.task import Metric


class Pricing:
    """A weighted sum becomes `total-cost`, which keeps a classical task classical. Any other
    metric gets a function for each thing that it counts."""

    def __init__(self, task: Task) -> None:
        metric = task.metric or Metric(TOTAL_TIME, minimize=True)
        self._task, self._state = task, State(task)
        self._counted = set(filter(_is_count, fluents_in(metric.quantity)))
        self._weights = self._as_sum(metric.quantity) if _total_cost_is_a_sum(task) else None
        self.sign = 1 if self._weights is None or metric.minimize else -1
        self.offset: Number = 0
        """A plan's metric in the task is `sign` times that in the compilation, plus this."""
        self.values: dict[Ground, Number] = {}
        """The initial values of the functions that were made up."""
        self.functions: dict[str, tuple[Variable, ...]] = {}
        """Those of them that have parameters."""
        if self._weights is None:
            self.values = {_counter(each).ground({}): 0 for each in self._counted}
            self.metric = Metric(replace_fluents(metric.quantity, _counter), metric.minimize)
        else:
            spent = task.values.get(TOTAL_COST.ground({}), 0) * self._weights.get(TOTAL_COST, 0)
            self.offset = self._weights.get(None, 0) + spent
            self.values = {TOTAL_COST.ground({}): 0}
            self.metric = Metric(TOTAL_COST, minimize=True)

    def counts(self, preference: str) -> bool:
        return violations(preference) in self._counted

    def charge(self, counted: Fluent, condition: Condition = TRUE) -> list[Effect]:
        """The effects of one more step or violation."""
        if counted not in self._counted:
            return []
        if self._weights is None:
            return [Effect(Update("increase", _counter(counted), 1), condition)]
        amount = self.sign * self._weights.get(counted, 0)
        return [Effect(Update("increase", TOTAL_COST, amount), condition)]

    def priced(self, own: Iterable[Effect], charges: Iterable[Effect]) -> tuple[Effect, ...]:
        """An action's effects and the charges on it, with one plain cost where that can be."""
        if self._weights is None:
            return (*own, *charges)
        weight = self.sign * self._weights.get(TOTAL_COST, 0)
        effects: list[Effect] = []
        fixed: Number = 0
        varying: list[tuple[Number, Quantity]] = []
        for factor, effect in (*((weight, each) for each in own), *((1, c) for c in charges)):
            change = effect.change
            if not isinstance(change, Update) or change.fluent != TOTAL_COST:
                effects.append(effect)
            elif not effect.is_plain:
                amount = self._scaled(factor, change.amount, 0)
                effects.append(replace(effect, change=replace(change, amount=amount)))
            elif isinstance(change.amount, Fluent | Arithmetic):
                varying.append((factor, change.amount))
            else:
                fixed += factor * change.amount
        total: Quantity = fixed
        for factor, amount in varying:
            total = self._scaled(factor, amount, total)
        return (*effects, Effect(Update("increase", TOTAL_COST, total)))

    def _scaled(self, factor: Number, amount: Quantity, more: Quantity) -> Quantity:
        """`factor * amount + more`. It has no value wherever `amount` has none."""
        if (factor, more) == (1, 0):
            return amount
        if (
            isinstance(more, Fluent | Arithmetic)
            or not isinstance(amount, Fluent)
            or amount.function in self._task.updated
        ):
            return Arithmetic("+", (Arithmetic("*", (factor, amount)), more))
        name = f"{factor} {amount.function} {more}"
        for (function, row), value in self._task.values.items():
            if function == amount.function:
                self.values[name, row] = factor * value + more
        self.functions[name] = self._task.functions[amount.function]
        return Fluent(name, amount.terms)

    def _as_sum(self, quantity: Quantity) -> dict[Fluent | None, Number] | None:
        """The weight of each count and of total-cost, and under None the constant."""
        varying = [
            each
            for each in fluents_in(quantity)
            if _is_count(each) or each == TOTAL_COST or each.function in self._task.updated
        ]
        if not varying:
            value = self._state.value(quantity, {})
            return None if value is None else {None: value}
        if not isinstance(quantity, Arithmetic):
            return {varying[0]: 1} if _is_count(varying[0]) or quantity == TOTAL_COST else None
        sums = [part for each in quantity.operands if (part := self._as_sum(each)) is not None]
        if len(sums) < len(quantity.operands) or quantity.operator == "/":
            return None
        total: dict[Fluent | None, Number] = defaultdict(int, sums[0])
        for part in sums[1:]:
            if quantity.operator != "*":
                for key, weight in part.items():
                    total[key] += -weight if quantity.operator == "-" else weight
            elif part.keys() == {None}:
                total = {key: weight * part[None] for key, weight in total.items()}
            elif total.keys() == {None}:
                total = {key: weight * total[None] for key, weight in part.items()}
            else:
                return None
        return total


def violations(preference: str) -> Fluent:
    return Fluent(IS_VIOLATED, (preference,))


def _is_count(fluent: Fluent) -> bool:
    return fluent == TOTAL_TIME or fluent.function == IS_VIOLATED


def _counter(fluent: Fluent) -> Fluent:
    name = " ".join(["count of", fluent.function, *fluent.terms])
    return Fluent(name) if _is_count(fluent) else fluent


def _total_cost_is_a_sum(task: Task) -> bool:
    own = (each for each in task.updates if each.fluent.function == TOTAL_COST.function)
    return TOTAL_COST.function not in task.counters and all(
        (each.operator, each.fluent) == ("increase", TOTAL_COST) for each in own
    )
