"""The groups of all terms as one array, and what each placement adds to them."""

from typing import assert_never

import numpy as np

from solver_mcp.engines.annealing import factors, records
from solver_mcp.engines.records import Array, starts_of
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
from solver_mcp.model.equivalence import classes_of, hash_keys, refined


def flatten_groups(
    model: Model,
    terms: list[tuple[int, float, Term]],
    classes_by_term: list[Array | None],
    found: list[Array],
) -> tuple[Array, int, tuple[Array, Array, Array, Array]]:
    """A term is listed by the classes of the first factor that is fine enough, or by value."""
    by = [*found, np.arange(model.values)]
    groups, marks = [np.zeros(0, records.GROUP)], 0
    listed: list[list[tuple[Array, Array, Array]]] = [[] for _ in by]
    for (rank, unit, term), classes in zip(terms, classes_by_term, strict=True):
        if isinstance(term, Costs | Pairs) or classes is None:
            continue
        given, own = term.groups, _describe(term)
        own["level"], own["unit"] = rank, unit * own["unit"]
        factor = [refined([x, classes], len(x)).max() == x.max() for x in by].index(True)
        kept = (factors.ranks_within(by[factor]) == 0)[given.value]
        part = np.zeros(kept.sum(), records.MEMBER)
        part["group"] = given.group[kept] + sum(map(len, groups))
        part["amount"], part["mark"] = given.amount[kept], -1
        if isinstance(term, Stretches) and given.label is not None:
            width = term.settled.shape[1]
            own["first_mark"], own["marks"] = marks + width * np.arange(given.count), width
            part["mark"] = marks + (given.group * width + given.label)[kept]
            part["amount"] = 2.0 ** given.label[kept] if width <= records.BITS else 1
            marks += term.settled.size
        elif given.label is not None:
            keys = (given.label * given.count + given.group)[kept]
            distinct, mark = np.unique(keys, return_inverse=True)
            part["mark"], marks = marks + mark, marks + len(distinct)
        groups.append(own)
        listed[factor].append((given.entity[kept], by[factor][given.value[kept]], part))
    used = [(x, parts) for x, parts in zip(by, listed, strict=True) if parts]
    return np.concatenate(groups, dtype=records.GROUP), marks, _index_members(used, model)


def _index_members(
    listed: list[tuple[Array, list[tuple[Array, Array, Array]]]], model: Model
) -> tuple[Array, Array, Array, Array]:
    """Entities with the same members share them, so that more of them fit the processor's cache."""
    rows = np.zeros((model.entities, len(listed)), np.uint32)
    columns = np.zeros((model.values + 1, len(listed)), np.uint32)
    cells, members, size = [np.zeros(0, np.int64)], [np.zeros(0, records.MEMBER)], 0
    for factor, (partition, parts) in enumerate(listed):
        entity, column, member = (np.concatenate(each) for each in zip(*parts, strict=True))
        width, signature = int(partition.max()) + 2, np.zeros(model.entities, np.int64)
        keys = hash_keys((3, width))[:, column]
        bits = member["amount"].view(np.int64)
        mixed = (
            keys[0] * (member["group"] + 1)
            + keys[1] * member["mark"]
            + keys[2] * (bits ^ bits >> 32)
        )
        np.add.at(signature, entity, (mixed ^ mixed >> 29) * keys[0])
        kind = classes_of(signature)
        rows[:, factor], columns[:, factor] = size + width * kind, np.append(partition, width - 1)
        kept = (factors.ranks_within(kind) == 0)[entity]
        cells.append((rows[entity, factor] + column)[kept])
        members.append(member[kept])
        size += width * (int(kind.max()) + 1)
    cell, every = np.concatenate(cells), np.concatenate(members, dtype=records.MEMBER)
    return rows, columns, starts_of(cell, size), every[np.argsort(cell, kind="stable")]


def _describe(term: GroupTerm) -> Array:
    """The groups while empty. `least_weight` makes a typical entity's worth of excess cost 1."""
    groups = np.zeros(term.groups.count, records.GROUP)
    groups["unit"] = 1
    sizes = abs(term.groups.amount)
    groups["least_weight"] = 1 / sizes[sizes > 0].mean() if sizes.any() else 1
    match term:
        case BoundedSums(low=low, high=high, standing=standing):
            groups["kind"] = np.where(standing, records.STANDING, records.BOUNDED)
            groups["low"], groups["high"] = low, high
            groups["cost"] = standing * (np.maximum(0, low) + np.maximum(0, -high))
        case SquaredSums():
            groups["kind"] = records.SQUARED
        case Clashes(pinned=pinned):
            groups["kind"], groups["low"] = records.CLASHING, pinned * (pinned - 1) // 2
        case Openings(cost=cost):
            groups["kind"], groups["low"] = records.OPENING, cost
            groups["floor"] = np.minimum(0, cost)
        case Stretches(low=low, high=high, gaps=gaps):
            groups["kind"] = records.GAPS if gaps else records.RUNS
            groups["low"], groups["high"] = low, high
        case _:
            assert_never(term)
    return groups
