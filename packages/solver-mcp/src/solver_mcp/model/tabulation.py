"""Evaluating expressions over every entity and value, without visiting every combination.

Rows (entities, or pairs of them) for which an expression's entity-only parts agree are alike to
it, and so are columns (values, or pairs of them). One evaluation serves each class of both.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from solver_mcp.expr import Bindings, Expression, Slot, Vocabulary
from solver_mcp.expr.vector import Axes, Spread, combinations_of
from solver_mcp.model.terms import Integers

CellT = TypeVar("CellT", bound=Hashable)

_PAIRS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Classes:
    index: Integers
    """The class of each row or column."""
    examples: Axes
    count: int


@dataclass(frozen=True)
class Table(Generic[CellT]):
    """Row `r` and column `c` hold `cells[codes[rows.index[r], columns.index[c]]]`."""

    cells: list[CellT]
    codes: Integers
    rows: Classes
    columns: Classes

    def spread(self) -> Integers:
        return self.codes[np.ix_(self.rows.index, self.columns.index)]


def classify(axes: Axes, expressions: Iterable[Expression]) -> Classes:
    parts = [part for each in expressions for part in each.parts_over(frozenset(axes))]
    shape = next(iter(axes.values())).shape
    examples, index = combinations_of((part.spread(axes) for part in parts), shape)
    return Classes(index, {slot: axis[examples] for slot, axis in axes.items()}, len(examples))


def tabulate(
    data: Vocabulary,
    rows: Classes,
    columns: Classes,
    expressions: Sequence[Expression],
    cell: Callable[[Bindings], CellT],
    guard: Expression | None = None,
) -> Table[CellT]:
    """`cell` may read its bindings through `expressions` only, and none where `guard` is false."""
    if not rows.count:
        return Table([], np.zeros((0, columns.count), np.int64), rows, columns)
    axes = {slot: axis[:, None] for slot, axis in rows.examples.items()} | dict(columns.examples)
    spreads = (each.spread(axes) for each in expressions)
    if guard:
        applies = guard.spread(axes).truths() != 0
        spreads = (Spread(applies * (x.codes + 1), range(len(x.cells) + 1)) for x in spreads)
    examples, which = combinations_of(spreads, (rows.count, columns.count))
    order = np.argsort(examples)  # so that the first failure is the one reported
    chosen = {s: np.broadcast_to(x, which.shape).flat[examples[order]] for s, x in axes.items()}
    code_of: dict[CellT, int] = {}
    codes = np.empty(len(examples), np.int64)
    codes[order] = [code_of.setdefault(cell(each), len(code_of)) for each in data.bind(chosen)]
    return Table(list(code_of), codes[which], rows, columns)


def tabulate_placements(
    data: Vocabulary,
    expressions: Iterable[Expression | None],
    cell: Callable[[Bindings], CellT],
    guard: Expression | None = None,
) -> Table[CellT]:
    used = [expression for expression in expressions if expression]
    rows = classify({Slot.A: np.arange(len(data.entities))}, used)
    columns = classify({Slot.A_VALUE: np.arange(len(data.values))}, used)
    return tabulate(data, rows, columns, used, cell, guard)


def join(entities: Integers, test: Expression) -> tuple[Integers, Integers]:
    """The ordered pairs, as places in `entities`, for which `test` is not false."""
    left, right = (classify({slot: entities}, [test]) for slot in (Slot.A, Slot.B))
    step = max(1, _PAIRS_AT_ONCE // max(1, right.count))
    found = [np.zeros((0, 2), np.int64)]
    for start in range(0, left.count, step):
        some = left.examples[Slot.A][start : start + step, None]
        truths = test.spread({Slot.A: some, **right.examples}).truths()
        passing = np.argwhere(np.broadcast_to(truths, (len(some), right.count)))
        found.append(passing + np.array([start, 0]))
    left_class, right_class = np.concatenate(found).T
    match, first = _members(left, left_class)
    match, second = _members(right, right_class[match])
    first = first[match]
    return first[first != second], second[first != second]


def _members(classes: Classes, wanted: Integers) -> tuple[Integers, Integers]:
    """Every member of each wanted class, beside its place in `wanted`."""
    sizes = np.bincount(classes.index, minlength=classes.count)
    starts, counts = (np.cumsum(sizes) - sizes)[wanted], sizes[wanted]
    owner = np.repeat(np.arange(len(wanted)), counts)
    within = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return owner, np.argsort(classes.index, kind="stable")[starts[owner] + within]
