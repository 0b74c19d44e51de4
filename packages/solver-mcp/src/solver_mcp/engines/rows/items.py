"""Finding the rows of a roster in the ground model, and the choices that make up each.

A row is one person's line: either the entities that a `Stretches` group ties together, which each
take a value, or one value, which takes or leaves each entity.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Clashes, Costs, Model, Pairs, Stretches
from solver_mcp.model.equivalence import entity_classes

NOTHING = -1
_MOST_ROWS = 2000


@dataclass(frozen=True)
class Items:
    """Sorted by row, then step. A row takes one item of each of its steps."""

    row: Array
    step: Array
    entity: Array
    value: Array
    """NOTHING where the item leaves its entity to other rows."""
    twin: Array | None = None
    """Where rows are values: for each entity, the one that stands for all that are like it."""

    def taken_in(self, choice: Sequence[int]) -> Array:
        if self.twin is None:
            return np.asarray(np.array(choice)[self.entity] == self.value)
        width = max(*choice, self.value.max()) + 2
        return np.isin(self.entity * width + self.value, self.twin * width + np.array(choice))

    def choice_of(self, taken: Array, otherwise: Array) -> list[int]:
        """Twins go to the rows that take one of them, and keep `otherwise` if too few do."""
        choice, entity, value = otherwise.copy(), self.entity[taken], self.value[taken]
        if self.twin is None:
            choice[entity] = value
            return list(choice.tolist())
        twins, order = np.argsort(self.twin, kind="stable"), np.argsort(entity, kind="stable")
        entity, value, sorted_twin = entity[order], value[order], self.twin[twins]
        rank = np.arange(len(entity)) - np.searchsorted(entity, entity)
        seat = np.searchsorted(sorted_twin, entity) + rank
        fits = seat < np.searchsorted(sorted_twin, entity, "right")
        choice[twins[seat[fits]]] = value[fits]
        return list(choice.tolist())


def find_items(model: Model) -> Items | None:
    lines = sorted(_lines(model), key=lambda line: -len(line[0]))
    if not lines:
        return None
    row, position = np.full(model.entities, -1), np.zeros(model.entities, np.int64)
    for number, (entities, labels, _) in enumerate(lines):
        is_new, known = row[entities] < 0, np.argmax(row[entities])
        offset = 0 if is_new.all() else position[entities[known]] - labels[known]
        row[entities[is_new]] = number if is_new.all() else row[entities[known]]
        position[entities[is_new]] = labels[is_new] + offset
    placed = np.c_[row, position][row >= 0]
    are_apart = len(np.unique(row[row >= 0])) > 1 and len(np.unique(placed, axis=0)) == len(placed)
    if not are_apart and all(is_on_one_value for *_, is_on_one_value in lines):
        return _by_value(model, position)
    if 2 * len(placed) < model.entities:
        return None
    row[row < 0] = len(lines) + np.arange((row < 0).sum())
    order = np.lexsort((position, row))
    step, value = np.nonzero(model.domains[order])
    return _numbered(row[order][step], step, order[step], value)


def idle_values(model: Model) -> Array:
    """Those, like "unassigned", on which an entity has a cost of its own and no other effect."""
    idle = np.ones(model.values, bool)
    for penalty in model.penalties:
        if isinstance(term := penalty.term, Pairs):
            idle &= ~(term.tables.any(axis=(0, 1)) | term.tables.any(axis=(0, 2)))
        elif not isinstance(term, Costs):
            idle[term.groups.value] = False
    return idle


def _lines(model: Model) -> Iterator[tuple[Array, Array, bool]]:
    """Of each group whose positions follow from its entities: both, and if it is on one value."""
    for penalty in model.penalties:
        if not isinstance(term := penalty.term, Stretches) or term.groups.label is None:
            continue
        for members in filter(len, term.groups.members):
            entity, label = term.groups.entity[members], term.groups.label[members]
            is_first = np.r_[True, np.diff(entity) > 0]
            if not np.diff(label)[~is_first[1:]].any():
                yield entity[is_first], label[is_first], not np.ptp(term.groups.value[members])


def _by_value(model: Model, position: Array) -> Items | None:
    twin = _twins(model)
    leaders = np.unique(twin)
    leaders = leaders[np.argsort(position[leaders], kind="stable")]
    row, place = np.nonzero((model.domains[leaders] & ~idle_values(model)).T)
    may_leave = model.domains.sum(axis=1)[leaders[place]] > 1
    step, leaves = np.nonzero(np.c_[np.ones_like(may_leave), may_leave])
    value = np.where(leaves, NOTHING, row[step])
    return _numbered(row[step], step, leaders[place][step], value, twin)


def _numbered(
    row: Array, step: Array, entity: Array, value: Array, twin: Array | None = None
) -> Items | None:
    _, first, row = np.unique(row, return_index=True, return_inverse=True)
    if not 1 < len(first) <= _MOST_ROWS:
        return None
    return Items(row, step - step[first][row], entity, value, twin)


def _twins(model: Model) -> Array:
    """Entities that no rule tells apart, and of which a hard rule lets a value take only one."""
    exclusive = ~model.domains | idle_values(model)
    for penalty in model.on(Level.HARD):
        if isinstance(term := penalty.term, Pairs):
            exclusive[np.r_[term.first, term.second]] |= term.tables[0].diagonal() > 0
        elif isinstance(term, BoundedSums | Clashes) and term.groups.label is None:
            groups = term.groups
            room = term.high[groups.group] if isinstance(term, BoundedSums) else 1
            exclusive[groups.entity, groups.value] |= 2 * groups.amount > room
    may_share = exclusive.all(axis=1) & (model.domains.sum(axis=1) > 1)
    for term in (x.term for x in model.penalties if isinstance(x.term, Pairs)):
        if term.tables.any(where=~np.eye(model.values, dtype=bool)):  # it would link two twins
            may_share[np.r_[term.first, term.second]] = False
    kind = np.where(may_share, model.derived(entity_classes), -1 - np.arange(model.entities))
    _, first, which = np.unique(kind, return_index=True, return_inverse=True)
    return np.asarray(first[which])
