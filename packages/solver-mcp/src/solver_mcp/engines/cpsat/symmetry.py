"""Values that no rule tells apart. Of all their relabellings, only one need be searched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from solver_mcp.engines.lower_bounds import large_clique
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    GroupTerm,
    Integers,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
)


class Symmetry:
    """Alike values are opened in order, by the entities in `order`."""

    def __init__(self, model: Model) -> None:
        self.classes = [] if model.project else _alike_values(model)
        first = large_clique(model) if self.classes else []
        self._order = list(dict.fromkeys([*first, *range(model.entities)]))

    def narrow(self, allowed: NDArray[np.bool_]) -> NDArray[np.bool_]:
        narrowed = allowed.copy()
        for values in self.classes:
            for rank, entity in enumerate(self._order[: len(values)]):
                narrowed[entity, values[rank + 1 :]] = False
        return narrowed

    def relabel(self, choice: Sequence[int]) -> list[int]:
        """The equivalent assignment that `narrow` admits."""
        appearance = dict.fromkeys(choice[entity] for entity in self._order)
        renamed: dict[int, int] = {}
        for values in self.classes:
            members = set(values)
            renamed.update(zip((x for x in appearance if x in members), values, strict=False))
        return [renamed.get(value, value) for value in choice]


def _alike_values(model: Model) -> list[list[int]]:
    classes = _split([list(range(model.values))], [column.tobytes() for column in model.allowed.T])
    if model.order:
        kinds = [*model.order.value_kinds.tolist(), -1]
        classes = _split(classes, [str(kind).encode() for kind in kinds])
    terms = [penalty.term for penalty in model.penalties]
    for term in sorted(terms, key=lambda each: not isinstance(each, Costs)):
        if not classes:
            break
        if isinstance(term, Costs):
            classes = _split(classes, [column.tobytes() for column in term.table.T])
        elif isinstance(term, Pairs):
            kept = ([x for x in each if _can_swap(term.tables, each[0], x)] for each in classes)
            classes = [values for values in kept if len(values) > 1]
        else:
            classes = _split(classes, list(_roles(term, model.values)))
    return classes


def _split(classes: list[list[int]], signatures: Sequence[bytes]) -> list[list[int]]:
    parts = defaultdict(list)
    for number, values in enumerate(classes):
        for value in values:
            parts[number, signatures[value]].append(value)
    return [values for values in parts.values() if len(values) > 1]


def _can_swap(tables: Integers, one: int, other: int) -> bool:
    swap = np.arange(tables.shape[1])
    swap[[one, other]] = other, one
    rows_agree = np.array_equal(tables[:, one], tables[:, other][:, swap])
    return rows_agree and np.array_equal(tables[:, :, one], tables[:, :, other][:, swap])


def _roles(term: GroupTerm, values: int) -> Iterator[bytes]:
    """A group that lies within one value is known by its last entity, a shared one by number."""
    groups = term.groups
    home, leader = np.zeros((2, groups.count), np.int64)
    home[groups.group] = groups.value
    np.maximum.at(leader, groups.group, groups.entity)
    shared = np.bincount(groups.group, groups.value != home[groups.group], groups.count) > 0
    name = np.where(shared, -1 - np.arange(groups.count), leader)
    traits = np.column_stack([name, *_parameters(term)])
    label = groups.amount if groups.label is None else groups.label
    ends = np.cumsum(np.bincount(groups.value, minlength=values))
    for own in np.split(np.argsort(groups.value, kind="stable"), ends)[:-1]:
        described = groups.entity[own], groups.amount[own], label[own], traits[groups.group[own]]
        yield np.column_stack(described).tobytes()


def _parameters(term: GroupTerm) -> list[NDArray[np.int64 | np.bool_]]:
    match term:
        case BoundedSums():
            return [term.low, term.high, term.standing]
        case Clashes():
            return [term.pinned]
        case Openings():
            return [term.cost]
        case Stretches():
            return [term.low, term.high, np.unique(term.settled, axis=0, return_inverse=True)[1]]
        case SquaredSums():
            return []
        case _:
            assert_never(term)
