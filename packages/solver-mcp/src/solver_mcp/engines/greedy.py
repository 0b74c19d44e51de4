"""A first answer: place the entities one by one, each where it adds the least penalty."""

from collections.abc import Mapping
from typing import Protocol, assert_never

import numpy as np

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.levels import Level
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    Integers,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
    Term,
)

NAME = "greedy"


class _Tracker(Protocol):
    def increase(self, entity: int) -> Integers:
        """What placing the entity would add to the term, for each value."""

    def place(self, entity: int, value: int) -> None: ...


def construct(model: Model, search: SearchContext, start: Mapping[int, int]) -> Found | None:
    """The entities in `start` go there. None when time runs out first."""
    rank = {level: index for index, level in enumerate(Level)}
    trackers = [
        (rank[penalty.level], float(penalty.unit), _tracker(penalty.term, model))
        for penalty in model.penalties
    ]
    choice = [0] * model.entities
    for entity in sorted(_hardest_first(model), key=lambda each: each not in start):
        if not search.seconds_left():
            return None
        increase = np.zeros((1 + len(Level), model.values))
        increase[0] = ~model.allowed[entity]
        for level, unit, tracker in trackers:
            increase[1 + level] += unit * tracker.increase(entity)
        kept = start.get(entity, -1)
        is_kept = kept >= 0 and model.allowed[entity, kept]
        choice[entity] = kept if is_kept else int(np.lexsort(increase[::-1])[0])
        for _, _, tracker in trackers:
            tracker.place(entity, choice[entity])
    return Found(NAME, choice)


def _hardest_first(model: Model) -> list[int]:
    """By each entity's share in the hard rules: ruled-out values, conflicts, and weight."""
    pressure = np.where(model.allowed.sum(axis=1) == 1, np.inf, 0)
    for penalty in model.on(Level.HARD):
        match penalty.term:
            case Costs(table=table):
                share = np.count_nonzero(table, axis=1).astype(float)
            case Pairs(first=first, second=second):
                share = np.bincount(np.r_[first, second], minlength=model.entities).astype(float)
            case term:
                share = np.bincount(term.groups.entity, abs(term.groups.amount), model.entities)
        pressure += share / max(1, share.max())
    return [int(entity) for entity in np.argsort(-pressure, kind="stable")]


def _tracker(term: Term, model: Model) -> _Tracker:
    if isinstance(term, Costs):
        return _CostTracker(term)
    if isinstance(term, Stretches):
        return _StretchTracker(term, model)
    return _PairTracker(term, model) if isinstance(term, Pairs) else _GroupTracker(term, model)


class _CostTracker:
    def __init__(self, term: Costs) -> None:
        self._table = term.table

    def increase(self, entity: int) -> Integers:
        return np.asarray(self._table[entity])

    def place(self, entity: int, value: int) -> None:
        """Costs do not depend on other entities."""


class _PairTracker:
    def __init__(self, term: Pairs, model: Model) -> None:
        self._term = term
        self._increase = np.zeros((model.entities, model.values), np.int64)
        self._leads, self._follows = (_by_entity(x, model) for x in (term.first, term.second))

    def increase(self, entity: int) -> Integers:
        return np.asarray(self._increase[entity])

    def place(self, entity: int, value: int) -> None:
        term = self._term
        for pairs, partner, tables in (
            (self._leads[entity], term.second, term.tables[:, value, :]),
            (self._follows[entity], term.first, term.tables[:, :, value]),
        ):
            self._increase[partner[pairs]] += term.weight[pairs, None] * tables[term.table[pairs]]


def _by_entity(side: Integers, model: Model) -> list[Integers]:
    ends = np.cumsum(np.bincount(side, minlength=model.entities))
    return np.split(np.argsort(side, kind="stable"), ends)


class _GroupTracker:
    def __init__(self, term: BoundedSums | SquaredSums | Openings | Clashes, model: Model) -> None:
        self._term = term
        self._groups = groups = term.groups
        self._values = model.values
        self._starts = np.searchsorted(groups.entity, np.arange(model.entities + 1))
        self._totals = np.zeros(groups.count, np.int64)
        # Members with one mark add to their group once between them.
        self._mark = np.arange(len(groups.group))
        if groups.label is not None:
            self._mark = np.unique(groups.label * groups.count + groups.group, return_inverse=True)[
                1
            ]
        self._counted = np.zeros(len(self._mark), bool)

    def increase(self, entity: int) -> Integers:
        own = np.arange(self._starts[entity], self._starts[entity + 1])
        group = self._groups.group[own]
        before = self._totals[group]
        after = before + self._added(own)
        increase = np.zeros(self._values, np.int64)
        increase[self._groups.value[own]] = self._cost(group, after) - self._cost(group, before)
        return increase

    def place(self, entity: int, value: int) -> None:
        own = np.arange(self._starts[entity], self._starts[entity + 1])
        chosen = own[self._groups.value[own] == value]
        self._totals[self._groups.group[chosen]] += self._added(chosen)
        self._counted[self._mark[chosen]] = True

    def _added(self, members: Integers) -> Integers:
        return np.where(self._counted[self._mark[members]], 0, self._groups.amount[members])

    def _cost(self, group: Integers, total: Integers) -> Integers:
        match self._term:
            case BoundedSums(low=low, high=high):
                lack, surplus = low[group] - total, total - high[group]
                return np.asarray(np.maximum(0, lack) + np.maximum(0, surplus))
            case SquaredSums():
                return total * total
            case Openings(cost=cost):
                return cost[group] * (total > 0)
            case Clashes():
                return total * (total - 1) // 2
            case _:
                assert_never(self._term)


class _StretchTracker:
    """Only runs that grow too long count here: later entities may still mend the rest."""

    def __init__(self, term: Stretches, model: Model) -> None:
        self._term = term
        self._values = model.values
        self._starts = np.searchsorted(term.groups.entity, np.arange(model.entities + 1))
        self._places = term.groups.amount if term.groups.label is None else term.groups.label
        # At each position, the length of its run; with a margin on either side.
        self._lengths = np.zeros((term.groups.count, term.settled.shape[1] + 2), np.int64)

    def increase(self, entity: int) -> Integers:
        term, own = self._term, slice(self._starts[entity], self._starts[entity + 1])
        group, place = term.groups.group[own], self._places[own] + 1
        joined = self._lengths[group, place - 1] + 1 + self._lengths[group, place + 1]
        increase = np.zeros(self._values, np.int64)
        if not term.gaps:
            is_new = self._lengths[group, place] == 0
            increase[term.groups.value[own]] = is_new & (joined > term.high[group])
        return increase

    def place(self, entity: int, value: int) -> None:
        groups, start = self._term.groups, self._starts[entity]
        for member in start + np.flatnonzero(
            groups.value[start : self._starts[entity + 1]] == value
        ):
            row, place = self._lengths[groups.group[member]], self._places[member] + 1
            if not row[place]:
                before, after = row[place - 1], row[place + 1]
                row[place - before : place + after + 1] = before + 1 + after
