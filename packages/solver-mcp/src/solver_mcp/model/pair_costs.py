"""Costs by class of pair and class of value pair, as a `Pairs` term with few tables."""

import math
from fractions import Fraction

import numpy as np

from solver_mcp.expr import ENTITIES, VALUES, Expression
from solver_mcp.expr.values import Number
from solver_mcp.model.scaling import TERM_CEILING, largest_size, scale
from solver_mcp.model.tabulation import Classes, Table
from solver_mcp.model.terms import Integers, Pairs

Scaled = tuple[Pairs, Fraction, Fraction]
"""The term, its unit and its rounding error."""


def tabulated_pairs(first: Integers, second: Integers, table: Table[Number]) -> Scaled:
    """Rows that are multiples of one another share a table."""
    values = math.isqrt(len(table.columns.index))
    integers, unit, error = scale(table.cells, TERM_CEILING // (len(first) + values))
    costs = integers[table.codes]
    factor = np.gcd.reduce(costs, axis=1)
    number: dict[bytes, int] = {}
    shapes = [
        number.setdefault((row // divisor).tobytes(), len(number)) if divisor else -1
        for row, divisor in zip(costs, factor, strict=True)
    ]
    tables = np.frombuffer(b"".join(number), np.int64).reshape(-1, table.columns.count)
    kept = factor[table.rows.index] != 0
    row = table.rows.index[kept]
    term = Pairs(
        first[kept],
        second[kept],
        factor[row],
        np.array(shapes, np.int64)[row],
        tables[:, table.columns.index].reshape(-1, values, values),
    )
    return term, unit, error * len(first)


def factored_pairs(
    first: Integers,
    second: Integers,
    rows: Classes,
    columns: Classes,
    condition: Expression | None,
    amount: Expression,
) -> Scaled | None:
    """For a sum of products like flow times distance, one table for each product."""
    products = amount.as_products(ENTITIES, VALUES)
    if not products or (condition and condition.slots & ENTITIES):
        return None
    applies = condition.holds(columns.examples) if condition else np.ones(columns.count, bool)
    weights: list[Number] = []
    costs: list[Number] = []
    for of_entities, of_values in products:
        weights += of_entities.plain_numbers(rows.examples)
        found = of_values.plain_numbers({s: x[applies] for s, x in columns.examples.items()})
        costs += found
    if len(weights) + len(costs) < len(products) * (rows.count + applies.sum()):
        return None
    entries, values = len(first) * len(products), math.isqrt(len(columns.index))
    room = TERM_CEILING // (entries + values)
    weight, weight_unit, weight_error = scale(weights, math.isqrt(room))
    cost, cost_unit, cost_error = scale(costs, room // max(1, int(abs(weight).max())))
    error = weight_error * largest_size(costs) + cost_error * (largest_size(weights) + weight_error)
    tables = np.zeros((len(products), columns.count), np.int64)
    tables[:, applies] = cost.reshape(len(products), -1)
    tables, table_of = np.unique(np.r_[tables, -tables], axis=0, return_inverse=True)
    by_table = np.zeros((len(tables), rows.count), np.int64)
    for number, row in enumerate(weight.reshape(len(products), -1)):
        by_table[table_of.flat[number]] += np.maximum(row, 0)
        by_table[table_of.flat[number + len(products)]] += np.maximum(-row, 0)
    used = by_table.any(axis=1) & tables.any(axis=1)
    by_pair = by_table[used][:, rows.index]
    table, pair = np.nonzero(by_pair)
    spread = tables[used][:, columns.index].reshape(-1, values, values)
    term = Pairs(first[pair], second[pair], by_pair[table, pair], table, spread)
    return term, weight_unit * cost_unit, error * entries
