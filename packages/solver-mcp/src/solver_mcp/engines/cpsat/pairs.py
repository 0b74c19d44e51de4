"""Pair terms. Values of the first entity whose rows of a table are equal are treated as one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import LinearExpr

from solver_mcp.engines.cpsat.variables import Capacity, Sum, Variables
from solver_mcp.model import Integers, Pairs
from solver_mcp.model.cliques import Graph, exclusive_classes


class _Band(NamedTuple):
    """With the first entity on one of `rows`, the second costs `costs[value]`."""

    rows: list[int]
    costs: dict[int, int]


def forbid(term: Pairs, variables: Variables) -> None:
    present = np.asarray(variables.allowed.any(axis=1))
    term = term.among(present)
    for number in np.unique(term.table).tolist():
        if classes := exclusive_classes(term.tables[number]):
            _forbid_cliques(Graph(term, [number], len(present)), classes, variables)
            continue
        bands, own = list(_bands(np.sign(term.tables[number]))), term.table == number
        for first, second in zip(term.first[own].tolist(), term.second[own].tolist(), strict=True):
            variables.keep_time()
            for rows, costs in bands:
                literals = variables.literals(first, rows) + variables.literals(second, costs)
                variables.cp.add_at_most_one(literals)


def _forbid_cliques(graph: Graph, classes: list[list[int]], variables: Variables) -> None:
    for clique in graph.cover():
        variables.keep_time()
        for values in classes:
            literals = [each for entity in clique for each in variables.literals(entity, values)]
            if len(literals) > 1:
                variables.cp.add_at_most_one(literals)
                if variables.capacities and len(values) == 1:
                    variables.capacities[values[0]].append(Capacity(LinearExpr.sum(literals), 1))


def cost(term: Pairs, variables: Variables) -> Sum:
    """Each pair's cost is only bounded from below, which is enough when minimising."""
    total = Sum()
    least = term.tables.min(axis=(1, 2)).tolist()
    spans = np.ptp(term.tables, axis=(1, 2)).tolist()
    bands = [list(_bands(table - low)) for table, low in zip(term.tables, least, strict=True)]
    for first, second, weight, table in _each_pair(term, variables):
        cost = variables.integer(0, spans[table])
        total.add(cost, weight, largest=spans[table])
        total.add_constant(weight * least[table])
        partner = variables.on[second]
        for rows, costs in bands[table]:
            if here := variables.literals(first, rows):
                values = [value for value in costs if value in partner]
                due = LinearExpr.weighted_sum(
                    [partner[value] for value in values], [costs[value] for value in values]
                )
                variables.cp.add(cost >= due).only_enforce_if(variables.any_of(here))
    return total


def size(term: Pairs, present: NDArray[np.bool_], forbidden: bool) -> int:
    """About how many literals the encoding holds."""
    sizes = []
    for table in term.tables:
        rows = {
            row.tobytes(): row for row in (np.sign(table) if forbidden else table - table.min())
        }
        counts = [count for row in rows.values() if (count := np.count_nonzero(row))]
        in_cliques = forbidden and exclusive_classes(table)
        sizes.append(sum(counts) + (0 if in_cliques else 4 * len(counts)))
    return int(np.array(sizes, np.int64)[term.among(present).table].sum())


def _each_pair(term: Pairs, variables: Variables) -> Iterator[list[int]]:
    for pair in np.c_[term.first, term.second, term.weight, term.table].tolist():
        variables.keep_time()
        yield pair


def _bands(table: Integers) -> Iterator[_Band]:
    alike: dict[bytes, list[int]] = {}
    for index in np.flatnonzero(table.any(axis=1)).tolist():
        alike.setdefault(table[index].tobytes(), []).append(index)
    for rows in alike.values():
        yield _Band(
            rows, {value: cost for value, cost in enumerate(table[rows[0]].tolist()) if cost}
        )
