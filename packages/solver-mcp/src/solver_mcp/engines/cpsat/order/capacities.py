"""A limit on each value's total, restated along the legs, where CP-SAT derives cuts from it."""

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import Quantity, fixed
from solver_mcp.engines.cpsat.order.stage import Stage
from solver_mcp.model import BoundedSums


def carry_along(term: BoundedSums, stage: Stage) -> None:
    groups, seats, arithmetic = term.groups, stage.seats, stage.arithmetic
    group_of = np.full(len(seats.lists), -1)
    group_of[groups.value] = groups.group
    is_plain = groups.label is None and (group_of[groups.value] == groups.group).all()
    if not (stage.circuits and is_plain) or group_of.min() < 0 or groups.amount.min() < 0:
        return
    if (room := max(0, int(term.high[group_of].max()))) >= groups.reach[1].max():
        return
    amounts = np.zeros((seats.entities, len(seats.lists)), np.int64)
    amounts[groups.entity, groups.value] = groups.amount
    lawful = stage.canvas.allowed[:, : len(seats.lists)]
    least = amounts.min(axis=1, where=lawful, initial=room).tolist()
    loads = {x: arithmetic.within(Quantity(0, least[x], room)) for x in seats.cast}
    for origin, target, taken, _ in stage.circuits.legs:
        if origin in loads and target in loads:
            arithmetic.keep_below(loads[origin] + fixed(least[target]), loads[target], taken)
