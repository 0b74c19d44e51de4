"""The terms of a roster, sorted into those within one row and those that couple rows."""

from itertools import pairwise
from typing import NamedTuple, assert_never

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.engines.rows import records
from solver_mcp.engines.rows.items import Items, idle_values
from solver_mcp.levels import Level
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    GroupTerm,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
    Term,
)

_LEVEL_RATIO = 20
"""A level's least change outweighs so many of the greatest changes on the levels below."""
_MOST_PAIRS = 4_000_000
BARRED = np.inf


class Members(NamedTuple):
    """A group within one row."""

    rule: Array
    item: Array
    amount: Array
    label: Array | None


class Decomposition:
    """All levels are weighed into one cost, in which a typical change on the lowest is near 1."""

    def __init__(self, model: Model, items: Items) -> None:
        self.model, self.items = model, items
        self.weights, self.hard = _weights(model)
        """Of each level, and of the least change on the hard one."""
        self.dearest = self.hard / _LEVEL_RATIO
        self.is_whole = True
        """Whether it holds every term."""
        self.within: list[list[Members]] = [[] for _ in range(items.row[-1] + 1)]
        self.sums: list[Array] = [np.zeros(0, records.RULE)]
        self.uses: list[Array] = [np.zeros((3, 0))]
        """Item, sum and amount."""
        self.pairs: list[Array] = [np.zeros((3, 0))]
        """Two items and their cost, which is BARRED for a hard pair within a row."""
        self._is_real = real = items.value >= 0
        self._item = np.full(model.allowed.shape, -1)
        self._item[items.entity[real], items.value[real]] = np.flatnonzero(real)
        self.cost = np.zeros(len(real))
        table = np.zeros(model.allowed.shape)
        for penalty in model.penalties:
            term, weight = penalty.term, float(penalty.unit) * self.weights[penalty.level]
            if isinstance(term, Costs):
                table += weight * term.table
            elif isinstance(term, Pairs):
                self._add_pairs(term, weight, is_hard=penalty.level is Level.HARD)
            else:
                self._add_groups(term, weight, is_hard=penalty.level is Level.HARD)
        self.cost += real * table[items.entity, items.value]
        fallback = np.where(model.domains, table + self.hard * ~idle_values(model), np.inf)
        self.otherwise = fallback.argmin(axis=1)
        """By entity, its value while no row takes it."""
        if items.twin is not None:
            self._add_demand(items.twin, fallback.min(axis=1))

    def _add_pairs(self, term: Pairs, weight: float, *, is_hard: bool) -> None:
        if np.count_nonzero(term.tables, axis=(1, 2))[term.table].sum() > _MOST_PAIRS:
            self.is_whole = False
            return
        for number, table in enumerate(term.tables):
            own, (one, other) = term.table == number, np.nonzero(table)
            first = self._item[term.first[own, None], one]
            second = self._item[term.second[own, None], other]
            cost = weight * term.weight[own, None] * table[one, other]
            kept = (first >= 0) & (second >= 0)
            first, second, cost = first[kept], second[kept], cost[kept]
            cost[is_hard & (self.items.row[first] == self.items.row[second])] = BARRED
            self.pairs.append(np.array([first, second, cost]))

    def _add_groups(self, term: GroupTerm, weight: float, *, is_hard: bool) -> None:
        groups, rules = term.groups, _describe(term, weight, is_hard=is_hard)
        item = self._item[groups.entity, groups.value]
        kept = np.flatnonzero(item >= 0)
        kept = kept[np.lexsort((item[kept], groups.group[kept]))]
        item, group, amount = item[kept], groups.group[kept], groups.amount[kept]
        if isinstance(term, Clashes) and not is_hard:
            self.cost[item] -= weight / 2
        coupling = np.zeros(groups.count, bool)
        ends = np.flatnonzero(np.diff(group, prepend=-1, append=-1)).tolist()
        for start, end in pairwise(ends):
            number, row = group[start], self.items.row[item[start]]
            if row == self.items.row[item[end - 1]]:
                label = None if groups.label is None else groups.label[kept[start:end]]
                own = Members(rules[number : number + 1], item[start:end], amount[start:end], label)
                self.within[row].append(own)
            else:
                coupling[number] = True
        if groups.label is not None or isinstance(term, Openings):
            self.is_whole &= not coupling.any()
            return
        self.is_whole &= not (coupling & (rules["low"] > 0) & (rules["standing"] == 0)).any()
        used = coupling[group]
        self._add_sums(
            rules[coupling], item[used], (np.cumsum(coupling) - 1)[group[used]], amount[used]
        )

    def _add_demand(self, twin: Array, left_out: Array) -> None:
        """Where rows are values, each entity is to be taken once."""
        leaders, counts = np.unique(twin, return_counts=True)
        rules = np.zeros(len(leaders), records.RULE)
        rules["low"] = rules["high"] = counts
        rules["under"], rules["over"] = left_out[leaders], 2 * self.hard
        item = np.flatnonzero(self._is_real)
        number = np.searchsorted(leaders, self.items.entity[item])
        # A reward for leaving an entity out is a cost of taking it.
        self.cost[item] -= rules["under"].clip(max=0)[number]
        rules["under"] = rules["under"].clip(min=0)
        self._add_sums(rules, item, number, np.ones(len(item)))

    def _add_sums(self, rules: Array, item: Array, number: Array, amount: Array) -> None:
        self.uses.append(np.array([item, number + sum(map(len, self.sums)), amount], float))
        self.sums.append(rules)


def _describe(term: GroupTerm, weight: float, *, is_hard: bool) -> Array:
    rules = np.zeros(term.groups.count, records.RULE)
    rules["low"], rules["high"], rules["standing"] = -np.inf, np.inf, True
    match term:
        case BoundedSums() | Stretches():
            rules["low"], rules["high"], rules["strict"] = term.low, term.high, is_hard
            rules["under"] = rules["over"] = weight
            if isinstance(term, BoundedSums):
                rules["standing"] = term.standing
            else:
                rules["kind"] = records.GAPS if term.gaps else records.RUNS
        case Clashes(pinned=pinned) if is_hard:
            rules["high"], rules["over"], rules["strict"] = pinned.clip(1), weight, True
        case Clashes():
            rules["square"] = weight / 2
        case SquaredSums():
            rules["square"] = weight
        case Openings(cost=cost):
            rules["kind"], rules["over"] = records.OPENING, weight * cost
        case _:
            assert_never(term)
    rules["low"], rules["high"] = rules["low"].clip(-(2**60)), rules["high"].clip(max=2**60)
    return rules


def _weights(model: Model) -> tuple[dict[Level, float], float]:
    weights, least = {}, 1.0
    for level in reversed(Level):
        sizes = [float(x.unit) * size for x in model.on(level) for size in _changes(x.term)]
        weights[level] = least / min(sizes, default=1)
        if sizes and level is not Level.HARD:
            least = _LEVEL_RATIO * weights[level] * max(sizes)
    return weights, least


def _changes(term: Term) -> list[float]:
    """The least and the most that one placement typically changes."""
    match term:
        case Costs(table=sizes) | Openings(cost=sizes):
            pass
        case Pairs():
            sizes = term.weight * abs(term.tables).max(axis=(1, 2))[term.table]
        case _:
            sizes = term.groups.amount
    sizes = abs(sizes[sizes != 0]).astype(float)
    if not len(sizes):
        return []
    if isinstance(term, SquaredSums):
        return [float(sizes.mean()) ** 2, 8 * float(sizes.max()) ** 2]
    return [float(np.quantile(sizes, 0.1)), float(sizes.max())]
