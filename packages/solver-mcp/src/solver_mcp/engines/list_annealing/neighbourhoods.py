"""What is near and what is usual in a model, by which a search chooses and weighs its moves."""

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.model.formulas import MAX_CELLS, Formula, Lookup, Who, leaves_of
from solver_mcp.model.grids import Grid, is_by_leg
from solver_mcp.model.order import LegCosts, Order, Timing

_NEAR = 20


def typical_size(formula: Formula) -> float:
    return _mean_size(formula) or 1


def typical_time(timing: Timing, grid: Grid) -> float:
    """From one start to the next. Good lists take the shorter legs."""
    return _mean_size(timing.duration) + _mean_size(timing.travel) / grid.entities**0.3 or 1


def nearest_stops(order: Order, timing: Timing, grid: Grid) -> Array:
    """For each entity, the others with the cheapest legs to or from it, nearest first."""
    costs = [x.term.amount for x in order.penalties if isinstance(x.term, LegCosts)]
    leaves = (leaf for formula in (timing.travel, *costs) for leaf in leaves_of(formula))
    tables = [x for x in leaves if is_by_leg(x) and {Who.A, Who.B} <= x.classes.keys()]
    if not tables or grid.entities**2 > MAX_CELLS:
        return np.zeros((grid.entities, 0), np.uint32)
    legs = np.random.default_rng(0).random((grid.entities,) * 2) * 1e-6  # breaks ties
    for table in tables:
        legs += np.nan_to_num(grid.between(table, 0), nan=np.inf) / typical_size(table)
    legs = np.minimum(legs, legs.T)
    np.fill_diagonal(legs, np.inf)
    count = min(_NEAR, grid.entities - 1)
    some = np.argpartition(legs, count, axis=1)[:, :count]
    ranks = np.take_along_axis(legs, some, axis=1).argsort(axis=1)
    return np.ascontiguousarray(np.take_along_axis(some, ranks, axis=1), np.uint32)


def _mean_size(formula: Formula) -> float:
    """Of the numbers other than 0 in its most telling table."""
    tables = (abs(each.numbers) for each in leaves_of(formula) if isinstance(each, Lookup))
    sizes = (each[np.isfinite(each) & (each > 0)] for each in tables)
    return float(max((each.mean() for each in sizes if each.size), default=0))
