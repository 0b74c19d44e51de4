"""A first answer: place the entities one by one, each where it adds the least penalty."""

from typing import Protocol

import numpy as np

from solver_mcp.engines.interface import Found, Search
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Clashes, Costs, Integers, Model, Pairs, SquaredSums, Term

NAME = "greedy"


class _Tracker(Protocol):
    def increase(self, entity: int) -> Integers:
        """What placing the entity would add to the term, for each value."""

    def place(self, entity: int, value: int) -> None: ...


def construct(model: Model, search: Search) -> Found | None:
    """None when time runs out first."""
    rank = {level: index for index, level in enumerate(Level)}
    trackers = [
        (rank[penalty.level], float(penalty.unit), _tracker(penalty.term, model))
        for penalty in model.penalties
    ]
    choice = [0] * model.entities
    for entity in _hardest_first(model):
        if not search.seconds_left():
            return None
        increase = np.zeros((len(Level), model.values))
        for level, unit, tracker in trackers:
            increase[level] += unit * tracker.increase(entity)
        choice[entity] = int(np.lexsort(increase[::-1])[0])
        for _, _, tracker in trackers:
            tracker.place(entity, choice[entity])
    return Found(NAME, choice)


def _hardest_first(model: Model) -> list[int]:
    """By each entity's share in the hard rules: ruled-out values, conflicts, and weight."""
    pressure = np.zeros(model.entities)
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

    def increase(self, entity: int) -> Integers:
        return np.asarray(self._increase[entity])

    def place(self, entity: int, value: int) -> None:
        term = self._term
        leads, follows = np.flatnonzero(term.first == entity), np.flatnonzero(term.second == entity)
        self._increase[term.second[leads]] += term.tables[term.table[leads], value, :]
        self._increase[term.first[follows]] += term.tables[term.table[follows], :, value]


class _GroupTracker:
    def __init__(self, term: BoundedSums | SquaredSums | Clashes, model: Model) -> None:
        self._term = term
        self._groups = groups = term.groups
        self._values = model.values
        self._starts = np.searchsorted(groups.entity, np.arange(model.entities + 1))
        self._totals = np.zeros(groups.count, np.int64)
        # Members with one mark add to their group once between them.
        labels = np.arange(len(groups.group)) if groups.label is None else groups.label
        marks = groups.group * (labels.max(initial=0) + 1) + labels
        self._mark = np.unique(marks, return_inverse=True)[1]
        self._counted = np.zeros(len(marks), bool)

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
            case Clashes():
                return total * (total - 1) // 2
