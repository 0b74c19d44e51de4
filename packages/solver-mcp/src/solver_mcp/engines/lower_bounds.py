"""Bounds that need no search. They hold for feasible assignments only."""

from fractions import Fraction
from typing import assert_never

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    Groups,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
    Term,
)
from solver_mcp.model.cliques import Graph


def lower_bound(model: Model, level: Level) -> Fraction | None:
    if model.error(Level.HARD) or not model.lawful.any(axis=1).all():
        return None
    if (timed := model.order or model.project) and not timed.is_never_negative(level):
        return None
    bounds = (penalty.unit * _least_cost(penalty.term, model) for penalty in model.on(level))
    return sum(bounds, -model.error(level))


def large_clique(model: Model) -> list[int]:
    """Many entities that must all have different values."""
    cliques: list[list[int]] = [[]]
    used = model.lawful.any(axis=0)
    for penalty in model.on(Level.HARD):
        if isinstance(term := penalty.term, Pairs):
            differ = term.tables.diagonal(axis1=1, axis2=2)[:, used].all(axis=1)
            if tables := np.flatnonzero(differ).tolist():
                cliques.append(Graph(term, tables, model.entities).large_clique())
    return max(cliques, key=len)


def _least_cost(term: Term, model: Model) -> int:
    match term:
        case Costs(table=table):
            return int(np.where(model.lawful, table, table.max()).min(axis=1).sum())
        case Pairs():
            return int(term.weight @ term.tables.min(axis=(1, 2))[term.table])
        case SquaredSums(groups=groups):
            share, rest = divmod(_least_total(groups, model), groups.count)
            return (groups.count - rest) * share**2 + rest * (share + 1) ** 2
        case Openings(groups=groups, cost=cost):
            everyone = len(groups.entity) == model.allowed.size
            needed = max(_fewest_values(model), (cost < 0).sum()) if everyone else (cost < 0).sum()
            return int(np.sort(cost)[:needed].sum())
        case BoundedSums() | Clashes() | Stretches():
            return 0
        case _:
            assert_never(term)


def _least_total(groups: Groups, model: Model) -> int:
    """What all the groups hold together, at least."""
    if groups.label is not None or groups.amount.min(initial=0) < 0:
        return 0
    amounts = np.zeros(model.allowed.shape, np.int64)
    amounts[groups.entity, groups.value] = groups.amount
    return int(np.where(model.lawful, amounts, amounts.max()).min(axis=1).sum())


def _fewest_values(model: Model) -> int:
    fewest = max(1, len(large_clique(model)))
    for penalty in model.on(Level.HARD):
        if isinstance(term := penalty.term, BoundedSums):
            reached = np.zeros((model.values, term.groups.count), bool)
            if reached.size <= 10**7:
                reached[term.groups.value, term.groups.group] = True
                room = reached @ term.high.clip(0).astype(float)
                held = np.cumsum(np.sort(room)[::-1])
                load = _least_total(term.groups, model)
                fewest = max(fewest, 1 + int(np.searchsorted(held, load)))
    return fewest
