"""Pair terms. Values of the first entity whose rows of a table are equal are treated as one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from solver_mcp.engines.cpsat.canvas import Canvas, Sum
from solver_mcp.model import Integers, Pairs


class _Band(NamedTuple):
    """With the first entity on one of `rows`, the second costs `costs[value]`."""

    rows: list[int]
    costs: dict[int, int]


def forbid(term: Pairs, canvas: Canvas) -> None:
    bands = [list(_bands(np.sign(table))) for table in term.tables]
    for first, second, table in _each_pair(term, canvas):
        for rows, costs in bands[table]:
            canvas.cp.add_at_most_one(canvas.literals(first, rows) + canvas.literals(second, costs))


def charge(term: Pairs, canvas: Canvas) -> Sum:
    """Each pair's cost is only bounded from below, which is enough when minimising."""
    total = Sum()
    floors = term.tables.min(axis=(1, 2)).tolist()
    spans = np.ptp(term.tables, axis=(1, 2)).tolist()
    bands = [list(_bands(table - floor)) for table, floor in zip(term.tables, floors, strict=True)]
    for first, second, table in _each_pair(term, canvas):
        cost = canvas.integer(0, spans[table])
        total.add(cost, largest=spans[table])
        total.add_constant(floors[table])
        partner = canvas.on[second]
        for rows, costs in bands[table]:
            if here := canvas.literals(first, rows):
                values = [value for value in costs if value in partner]
                due = LinearExpr.weighted_sum(
                    [partner[value] for value in values], [costs[value] for value in values]
                )
                canvas.cp.add(cost >= due).only_enforce_if(canvas.any_of(here))
    return total


def size(term: Pairs, forbidden: bool) -> int:
    """About how many literals the encoding holds."""
    sizes = []
    for table in term.tables:
        distinct = np.unique(np.sign(table) if forbidden else table - table.min(), axis=0)
        sizes.append(np.count_nonzero(distinct) + 4 * np.count_nonzero(distinct.any(axis=1)))
    return int(np.array(sizes, np.int64)[term.table].sum())


def _each_pair(term: Pairs, canvas: Canvas) -> Iterator[tuple[int, int, int]]:
    for pair in zip(term.first.tolist(), term.second.tolist(), term.table.tolist(), strict=True):
        canvas.keep_time()
        yield pair


def _bands(table: Integers) -> Iterator[_Band]:
    alike: dict[bytes, list[int]] = {}
    for index in np.flatnonzero(table.any(axis=1)).tolist():
        alike.setdefault(table[index].tobytes(), []).append(index)
    for rows in alike.values():
        yield _Band(
            rows, {value: cost for value, cost in enumerate(table[rows[0]].tolist()) if cost}
        )
