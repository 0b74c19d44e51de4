"""The hard rules on some entities alone. If that cannot be met, nor can the whole."""

from dataclasses import replace
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from solver_mcp.levels import Level
from solver_mcp.model.terms import (
    UNBOUNDED,
    BoundedSums,
    Clashes,
    Costs,
    Groups,
    GroupTerm,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
    Term,
)

Mask = NDArray[np.bool_]


def restricted(model: Model, inside: Mask) -> Model:
    """A bound that the other entities could help to meet is dropped, and so is the order."""
    penalties = [
        replace(penalty, term=term)
        for penalty in model.on(Level.HARD)
        if (term := _restricted(penalty.term, inside)) and not term.is_void
    ]
    return Model(model.allowed[inside], penalties)


def _restricted(term: Term, inside: Mask) -> Term | None:
    number = np.cumsum(inside) - 1
    match term:
        case Costs(table=table):
            return Costs(table[inside])
        case Pairs():
            own = term.among(inside)
            return replace(own, first=number[own.first], second=number[own.second])
        case _:
            groups = term.groups
            own_members = _members(groups, inside[groups.entity])
            kept, group = np.unique(own_members.group, return_inverse=True)
            within = replace(
                own_members, count=len(kept), entity=number[own_members.entity], group=group
            )
            others = _members(groups, ~inside[groups.entity])
            return _regrouped(term, within, kept, others) if len(kept) else None


def _regrouped(
    term: GroupTerm, groups: Groups, kept: NDArray[np.int64], others: Groups
) -> Term | None:
    match term:
        case BoundedSums():
            low = np.where(
                np.isin(kept, others.group[others.amount > 0]), -UNBOUNDED, term.low[kept]
            )
            high = np.where(
                np.isin(kept, others.group[others.amount < 0]), UNBOUNDED, term.high[kept]
            )
            return BoundedSums(groups, low, high, term.standing[kept])
        case Stretches():
            shared = np.isin(kept, others.group)
            low = np.where(shared, 0, term.low[kept])
            high = np.where(shared & term.gaps, UNBOUNDED, term.high[kept])
            return replace(term, groups=groups, low=low, high=high, settled=term.settled[kept])
        case Clashes():
            return Clashes(groups, term.pinned[kept])
        case Openings():
            return Openings(groups, term.cost[kept])
        case SquaredSums():
            return None
        case _:
            assert_never(term)


def _members(groups: Groups, kept: Mask) -> Groups:
    columns = groups.entity, groups.value, groups.group, groups.amount
    entity, value, group, amount = (column[kept] for column in columns)
    label = None if groups.label is None else groups.label[kept]
    return Groups(groups.count, entity, value, group, amount, label)
