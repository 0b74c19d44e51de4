"""Evaluating an expression for many bindings at once.

A result is an array of codes into a list of distinct values. Each operation is applied once for
each combination of operands that occurs: by the closures' own code, or by NumPy where it is exact.
"""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver_mcp.expr.functions import FUNCTIONS
from solver_mcp.expr.operators import look_up
from solver_mcp.expr.scalar import Closure, closure_of, combine
from solver_mcp.expr.tree import ENTITIES, Access, Bindings, Call, Element, Node, Operation, Slot
from solver_mcp.expr.values import EvaluationError, Items, key_of

Integers = NDArray[np.int64]
Axes = Mapping[Slot, Integers]
"""For each slot, indices of entities or values. The arrays broadcast against each other."""

FAILED = EvaluationError
"""The cell where evaluation fails, which is harmless in a branch that is not taken."""

_FEW_COMBINATIONS = 256
_TRUTHS = [False, True, FAILED]
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS = {"&&", "||", "==", "!=", "in", *_ORDERS}
_ON_INTEGERS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    **{name: each.on_integers for name, each in FUNCTIONS.items() if each.on_integers},
}


class Spread(NamedTuple):
    codes: NDArray[Any]
    cells: Sequence[Any]

    def truths(self) -> NDArray[np.int8]:
        """0 for false, 1 for true and 2 for anything else."""
        known = [int(cell) if type(cell) is bool else 2 for cell in self.cells]
        return np.asarray(np.array(known, np.int8)[self.codes])


class Vectoriser:
    def __init__(
        self, entities: Sequence[Element], values: Sequence[Element], tables: dict[str, Any]
    ) -> None:
        self._elements = {slot: entities if slot in ENTITIES else values for slot in Slot}
        self._tables = tables
        self._leaves: dict[Hashable, Spread] = {}

    def spread(self, node: Node, axes: Axes) -> Spread:
        if len(node.slots) <= 1:
            codes, cells = self._leaf(node)
            return Spread(codes[axes[min(node.slots)]] if node.slots else codes[0], cells)
        return self._from_operands(node, axes)

    def _from_operands(self, node: Node, axes: Axes) -> Spread:
        symbol = _symbol(node)
        if symbol in ("&&", "||"):
            truths = (self.spread(operand, axes).truths() for operand in node.operands)
            goes_on = int(symbol == "&&")
            return Spread(reduce(lambda x, y: np.where(x == goes_on, y, x), truths), _TRUTHS)
        operands = [self.spread(operand, axes) for operand in node.operands]
        return _by_numpy(symbol, operands) or self._by_closure(node, operands)

    def _leaf(self, node: Node) -> Spread:
        """Shared among rules, as many differ only in a constant that they compare with."""
        if (known := self._leaves.get(node.structure)) is None:
            elements = self._elements[min(node.slots)] if node.slots else [{}]
            if _symbol(node) in _TESTS and len(elements) > _FEW_COMBINATIONS:
                codes, cells = self._from_operands(
                    node, {min(node.slots): np.arange(len(elements))}
                )
                examples, which = _distinct(codes.astype(np.int64), len(cells))
                known = Spread(which, [cells[code] for code in codes[examples].tolist()])
            else:
                closure = closure_of(node, self._tables)
                known = _encode(closure, ((each,) * len(Slot) for each in elements))
            self._leaves[node.structure] = known
        return known

    def _by_closure(self, node: Node, operands: Sequence[Spread]) -> Spread:
        examples, which = combinations_of(operands)
        columns = [
            map(cells.__getitem__, np.broadcast_to(codes, which.shape).flat[examples].tolist())
            for codes, cells in operands
        ]
        closure = combine(node, [_operand(place) for place in range(len(operands))], self._tables)
        codes, cells = _encode(closure, zip(*columns, strict=True))
        return Spread(codes[which], cells)


def combinations_of(
    spreads: Iterable[Spread], shape: tuple[int, ...] = ()
) -> tuple[Integers, Integers]:
    """A flat index for each combination of cells that occurs, and the combination everywhere."""
    keys, count = np.zeros(shape, np.int64), 1
    for codes, cells in spreads:
        if count * len(cells) > 2**62:
            examples, keys = _distinct(keys, count)
            count = len(examples)
        keys, count = keys * len(cells) + codes, count * len(cells)
    return _distinct(keys, count)


def _distinct(keys: Integers, limit: int) -> tuple[Integers, Integers]:
    if limit > 4 * keys.size:
        _, examples, which = np.unique(keys, return_index=True, return_inverse=True)
        return examples, which.reshape(keys.shape)
    first = np.full(limit, -1)
    first[keys.ravel()[::-1]] = np.arange(keys.size - 1, -1, -1)
    return first[first >= 0], (np.cumsum(first >= 0) - 1)[keys]


def _encode(closure: Closure, bindings: Iterable[Bindings]) -> Spread:
    code_of: dict[Any, int] = {}
    codes: list[int] = []
    cells: list[Any] = []
    for bound in bindings:
        try:
            cell = closure(bound)
        except (EvaluationError, OverflowError):
            cell = FAILED
        kind = type(cell)
        key = cell if kind is int else (kind, id(cell) if kind in (Items, dict) else cell)
        if (code := code_of.get(key)) is None:
            code = code_of[key] = len(cells)
            cells.append(cell)
        codes.append(code)
    return Spread(np.array(codes, np.int64), cells)


def _operand(place: int) -> Closure:
    def read(cells: Bindings) -> Any:
        if cells[place] is FAILED:
            raise EvaluationError("an operand failed")
        return cells[place]

    return read


def _symbol(node: Node) -> str:
    if type(node) is Access:
        return "[]"
    return node.symbol if isinstance(node, Operation) else node.name if type(node) is Call else ""


def _by_numpy(symbol: str, operands: Sequence[Spread]) -> Spread | None:
    if len(operands) < 2 or len(operands[0].cells) * len(operands[-1].cells) < _FEW_COMBINATIONS:
        return None
    kinds = {type(cell) for operand in operands for cell in operand.cells}
    if symbol in _ON_INTEGERS and kinds == {int}:
        return _arithmetic(_ON_INTEGERS[symbol], operands)
    if symbol in _ORDERS and kinds <= {int, Fraction}:
        ordered = sorted({cell for operand in operands for cell in operand.cells})
        return _compare(_ORDERS[symbol], operands, ordered)
    if symbol in ("==", "!=") and kinds <= {int, Fraction, str, bool, type(None)}:
        keys = {key_of(cell) for operand in operands for cell in operand.cells}
        return _compare(operator.eq if symbol == "==" else operator.ne, operands, keys)
    if symbol == "[]":
        return _matrix_cells(*operands)
    return _membership(*operands) if symbol == "in" else None


def _arithmetic(compute: Callable[..., Any], operands: Sequence[Spread]) -> Spread | None:
    if any(max(map(abs, cells)) >= 2**31 for _, cells in operands):
        return None
    results = compute(*(np.array(cells, np.int64)[codes] for codes, cells in operands))
    least = int(results.min(initial=0))
    examples, which = _distinct(results - least, int(results.max(initial=0)) - least + 1)
    return Spread(which, results.flat[examples].tolist())


def _compare(test: Callable[..., Any], operands: Sequence[Spread], keys: Iterable[Any]) -> Spread:
    rank = {key: index for index, key in enumerate(keys)}
    ranks = [np.array([rank[key_of(cell)] for cell in cells])[codes] for codes, cells in operands]
    return Spread(test(*ranks).view(np.int8), _TRUTHS)


def _matrix_cells(row: Spread, column: Spread) -> Spread | None:
    """Where most of a matrix of numbers is read."""
    count = len(row.cells) * len(column.cells)
    if count > 2 * np.broadcast(row.codes, column.codes).size:
        return None
    try:
        cells = [look_up(line, key) for line in row.cells for key in column.cells]
    except EvaluationError:
        return None
    if FAILED in column.cells or not set(map(type, cells)) <= {int, Fraction, type(None)}:
        return None
    code_of: dict[Any, int] = {}
    codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in cells])
    return Spread(codes.reshape(len(row.cells), -1)[row.codes, column.codes], list(code_of))


def _membership(item: Spread, owner: Spread) -> Spread | None:
    if any(type(cell) is not str for cell in item.cells) or any(
        type(cell) not in (Items, dict, type(None)) for cell in owner.cells
    ):
        return None
    code_of = {text: code for code, text in enumerate(item.cells)}
    present, row = np.unique(owner.codes, return_inverse=True)
    holds = np.zeros((len(present), len(item.cells)), np.int8)
    for line, code in zip(holds, present.tolist(), strict=True):
        members = owner.cells[code] or ()
        line[[code_of[each] for each in members if type(each) is str and each in code_of]] = 1
    return Spread(holds[row.reshape(owner.codes.shape), item.codes], _TRUTHS)
