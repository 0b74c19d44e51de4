"""Hall's condition: some entities need more room than all the groups open to them have.

A maximum flow finds such a set, and plain sums confirm it. A search needs very long to see it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from ortools.graph.python.max_flow import SimpleMaxFlow  # type: ignore[import-untyped]

from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Clashes, Integers, Model, Penalty

NAME = "counting"

_MOST_MEMBERS = 500_000
_LARGEST = 2**52


class Shortage(NamedTuple):
    penalty: Penalty
    entities: list[int]
    """Those that lack room; or, where groups lack entities, all that could join them."""
    need: int
    supply: int
    of_room: bool


def find_shortage(model: Model, optional: NDArray[np.bool_] | None = None) -> Shortage | None:
    """An `optional` entity may be absent."""
    needed = np.ones(model.entities, bool) if optional is None else ~optional
    budget = _MOST_MEMBERS
    for penalty in model.on(Level.HARD):
        if isinstance(term := penalty.term, BoundedSums | Clashes) and not penalty.error:
            size, amount = len(term.groups.entity), term.groups.amount
            if 0 < size <= budget and amount.min() >= 0 and int(amount.max()) * size < _LARGEST:
                budget -= size
                if found := next(_shortages(model, penalty, term, needed), None):
                    return found
    return None


def _shortages(
    model: Model, penalty: Penalty, term: BoundedSums | Clashes, needed: NDArray[np.bool_]
) -> Iterator[Shortage]:
    groups, lawful = term.groups, model.lawful
    is_open = lawful[groups.entity, groups.value]
    entity, group, amount = groups.entity[is_open], groups.group[is_open], groups.amount[is_open]
    least, most = np.full(model.entities, _LARGEST), np.zeros(model.entities, np.int64)
    np.minimum.at(least, entity, amount)
    np.maximum.at(most, entity, amount)
    ways = np.bincount(entity, minlength=model.entities)
    least[~needed | (ways < lawful.sum(axis=1)) | (ways == 0)] = 0
    step = max(1, int(np.gcd.reduce(amount)))
    high = np.maximum(1, term.pinned) if isinstance(term, Clashes) else term.high // step * step
    if groups.label is None and (lack := _deficient(entity, group, least, high)):
        yield Shortage(penalty, lack[0].tolist(), *lack[1:], of_room=True)
    if isinstance(term, BoundedSums):
        low = np.where(term.standing, term.low, 0).clip(0, _LARGEST // groups.count)
        if lack := _deficient(group, entity, low, most):
            members = np.unique(groups.entity[np.isin(groups.group, lack[0])])
            yield Shortage(penalty, members.tolist(), *lack[1:], of_room=False)


def _deficient(
    takers: Integers, givers: Integers, need: Integers, supply: Integers
) -> tuple[Integers, int, int] | None:
    """Takers that need more than their givers supply, with both sums. Edges are pairs of each."""
    if not (total := int(need.sum())):
        return None
    supply, wanted = supply.clip(0, total), need[takers] > 0
    takers, givers = takers[wanted], givers[wanted]
    source, sink = len(need) + len(supply), len(need) + len(supply) + 1
    flow = SimpleMaxFlow()
    flow.add_arcs_with_capacity(
        np.r_[np.full(len(need), source), takers, len(need) + np.arange(len(supply))],
        np.r_[np.arange(len(need)), len(need) + givers, np.full(len(supply), sink)],
        np.r_[need, np.full(len(takers), total + 1), supply],
    )
    if flow.solve(source, sink) != flow.OPTIMAL or flow.optimal_flow() == total:
        return None
    cut = np.array([node for node in flow.get_source_side_min_cut() if node < len(need)])
    inside = np.isin(takers, cut)
    takers, givers, chosen, size = takers[inside], givers[inside], cut[:1], 0
    while size < len(chosen):  # one connected part of the cut is enough
        size, reached = len(chosen), np.unique(givers[np.isin(takers, chosen)])
        chosen = np.union1d(chosen, takers[np.isin(givers, reached)])
    asked, given = int(need[chosen].sum()), sum(supply[reached].tolist())
    return (chosen, asked, given) if asked > given else None
