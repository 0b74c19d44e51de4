"""Tables that stand in for formulas while a search ranks its moves. No proof rests on them."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.model.deadlines import END, START
from solver_mcp.model.formulas import (
    ONE,
    ZERO,
    Applied,
    Floats,
    Formula,
    Lookup,
    Reading,
    Who,
    apply,
    constant,
    evaluate,
    leaves_of,
)
from solver_mcp.model.grids import is_by_placement
from solver_mcp.model.recognition.fit import Misfit

_LATE = constant(10**9)
_TRUTHS = {"<", "<=", "==", "!"}
_BISECTIONS = 60


class Fines(NamedTuple):
    """By entity: `base`, and `rate` for each unit of time by which it starts after `due`."""

    base: Floats
    due: Floats
    rate: Floats
    is_exact: bool


def least_of(formula: Formula, axes: Collection[Who]) -> Lookup:
    """About the least that it can be, over these axes alone, and not negative."""
    table = _bound(formula, axes, -1)
    return table if table is formula else _folded("max", ZERO, table)


def _bound(formula: Formula, axes: Collection[Who], side: int) -> Lookup:
    if isinstance(formula, Reading):
        return ZERO if side < 0 else _LATE
    if isinstance(formula, Lookup):
        others = tuple(x for x, who in enumerate(formula.classes) if who not in axes)
        if not others:
            return formula
        sound = side * np.where(np.isfinite(formula.numbers), formula.numbers, -side * np.inf)
        numbers = np.nan_to_num(side * sound.max(axis=others), posinf=0, neginf=0)
        classes = {who: own for who, own in formula.classes.items() if who in axes}
        return Lookup(np.asarray(numbers), classes, formula.denominator)
    symbol, operands = formula.symbol, formula.operands
    if symbol in _TRUTHS:
        return ZERO if side < 0 else ONE
    if symbol == "if":
        branches = [_bound(each, axes, side) for each in operands[1:]]
        if isinstance(test := operands[0], Lookup) and test.classes.keys() <= set(axes):
            return _folded("if", test, *branches)
        return _folded("min" if side < 0 else "max", *branches)
    if symbol in ("abs", "%", "hypot") and not all(isinstance(x, Lookup) for x in operands):
        return ZERO if side < 0 else _LATE
    sides = [side, -side if symbol in ("-", "/") else side]
    return _folded(symbol, *(_bound(x, axes, y) for x, y in zip(operands, sides, strict=False)))


def _folded(symbol: str, *tables: Lookup) -> Lookup:
    if not isinstance(result := apply(symbol, *tables), Lookup):
        if symbol != "floor":
            raise Misfit("needs too large a table of legs")
        result = tables[0]
    if not np.isfinite(result.numbers).all():
        result = Lookup(np.nan_to_num(result.numbers, posinf=0), result.classes, result.denominator)
    is_flat = result.numbers.min() == result.numbers.max()
    return Lookup(np.array(result.numbers.min()), {}, result.denominator) if is_flat else result


def fines_of(
    amount: Formula, owners: Any, durations: Floats, earliest: Floats, typical_time: float
) -> Fines | None:
    """For a stop's cost that rises with its own time, however that is worded: by trying times.

    `owners` are a node for each entity's value.
    """
    leaves = set(leaves_of(amount))
    readings = {leaf for leaf in leaves if isinstance(leaf, Reading)}
    tables = [leaf for leaf in leaves if isinstance(leaf, Lookup)]
    if (
        not isinstance(amount, Applied)
        or not readings <= {START, END}
        or not all(map(is_by_placement, tables))
    ):
        return None
    nodes = {Who.A: np.arange(len(earliest)), Who.A_VALUE: owners}
    known: dict[Formula, Any] = {table: table.at(nodes) for table in tables}

    def cost(start: Floats) -> Floats:
        found = evaluate(amount, known | {START: start, END: start + durations})
        return np.asarray(np.nan_to_num(np.broadcast_to(found, start.shape), posinf=1e12, neginf=0))

    horizon = earliest.max() + 10 * len(earliest) * typical_time
    base, due, late = cost(earliest), earliest, np.full(len(earliest), horizon)
    for _ in range(_BISECTIONS):
        is_free = cost(middle := (due + late) / 2) <= base + 1e-9
        due, late = np.where(is_free, middle, due), np.where(is_free, late, middle)
    due = due.round(6)
    rate = ((cost(due + typical_time) - base) / typical_time).clip(0).round(9) * (due < horizon - 1)
    shares = np.array([0.01, 0.3, 0.7, 0.99])[:, None]
    times = [
        *(earliest + shares * (due - earliest)),
        *(due + typical_time * 8.0 ** np.arange(-2, 4)[:, None]),
    ]
    is_exact = all(Who.A_VALUE not in x.classes for x in tables) and all(
        np.allclose(cost(x), base + rate * (x - due).clip(0), 1e-5, 1e-4)
        for x in np.minimum(times, horizon)
    )
    return Fines(base, np.where(rate > 0, due, np.inf), rate, is_exact)
