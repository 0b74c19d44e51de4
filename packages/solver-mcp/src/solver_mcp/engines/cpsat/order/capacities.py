"""A limit on each value's total, restated along the legs, where CP-SAT derives cuts from it."""

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import Quantity, fixed
from solver_mcp.engines.cpsat.order.variables import OrderVariables
from solver_mcp.model import BoundedSums


def carry_along(term: BoundedSums, variables: OrderVariables) -> None:
    groups, members, arithmetic = term.groups, variables.members, variables.arithmetic
    group_of = np.full(len(members.lists), -1)
    group_of[groups.value] = groups.group
    is_plain = groups.label is None and (group_of[groups.value] == groups.group).all()
    if not (variables.circuits and is_plain) or group_of.min() < 0 or groups.amount.min() < 0:
        return
    if (room := max(0, int(term.high[group_of].max()))) >= groups.reach[1].max():
        return
    amounts = np.zeros((members.entities, len(members.lists)), np.int64)
    amounts[groups.entity, groups.value] = groups.amount
    lawful = variables.assignment.allowed[:, : len(members.lists)]
    least = amounts.min(axis=1, where=lawful, initial=room).tolist()
    loads = {x: arithmetic.within(Quantity(0, least[x], room)) for x in members.placeable}
    for origin, target, taken, _ in variables.circuits.legs:
        if origin in loads and target in loads:
            arithmetic.keep_below(loads[origin] + fixed(least[target]), loads[target], taken)
