"""What a task's metric allows a search to prove."""

from mcp_shared.pddl.formulas import Arithmetic, Fluent, Quantity
from mcp_shared.pddl.task import Kind, Task


def cost_never_falls(task: Task) -> bool:
    """Whether no step can improve the metric, without which A* proves nothing about cost."""
    if task.metric is None:
        return True
    negative = {name for (name, _), value in task.values.items() if value < 0}

    def constant_and_not_negative(quantity: Quantity) -> bool:
        if isinstance(quantity, Arithmetic):
            parts = quantity.operands
            return quantity.operator != "-" and all(map(constant_and_not_negative, parts))
        if isinstance(quantity, Fluent):
            known = quantity.function in task.functions
            return known and quantity.function not in task.updated | negative
        return quantity >= 0

    def only_rises(quantity: Quantity) -> bool:
        if isinstance(quantity, Arithmetic):
            varying = [each for each in quantity.operands if not constant_and_not_negative(each)]
            linear = quantity.operator == "+" or (quantity.operator == "*" and len(varying) < 2)
            return linear and all(map(only_rises, varying))
        if isinstance(quantity, Fluent):
            own = (each for each in task.updates if each.fluent.function == quantity.function)
            return quantity.function in task.functions and all(
                each.operator == "increase" and constant_and_not_negative(each.amount)
                for each in own
            )
        return True

    return task.metric.minimize and only_rises(task.metric.quantity)


def shortest_is_cheapest(task: Task) -> bool:
    """Whether every action has the same positive cost."""
    if task.metric is None:
        return True
    if task.kind is not Kind.CLASSICAL:
        return False
    costs: set[Quantity] = {
        next((update.amount for update in action.updates), 0) for action in task.actions.values()
    }
    return len(costs) == 1 and not any(isinstance(cost, Fluent) or cost == 0 for cost in costs)
