"""What both kinds of recognition need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver_mcp.model.formulas import Floats, Formula, Lookup
from solver_mcp.model.grids import Grid, is_by_placement
from solver_mcp.model.structures import NEVER, Whole

_LARGEST = 2**30
_SAMPLED = 2**20
_STEPS_IN_A_TYPICAL_NUMBER = 10_000


class Unfit(NamedTuple):
    """What keeps a model from being the classic problem."""

    rule: str
    reason: str


class Misfit(Exception):
    """Its message completes "rule so-and-so ..."."""


def by_placement(formula: Formula, grid: Grid) -> Floats:
    if not is_by_placement(formula):
        raise Misfit("depends on order or time")
    return grid.by_placement(formula)


def by_entity(table: Any, allowed: NDArray[np.bool_]) -> Floats:
    """A table by entity and value, whose allowed cells must agree in each row."""
    highest = np.where(allowed, table, -np.inf).max(axis=1)
    if (allowed & (table != highest[:, None])).any():
        raise Misfit("differs from value to value for one entity")
    return np.where(allowed.any(axis=1), highest, 0)


def is_always(formula: Formula, number: float) -> bool:
    return isinstance(formula, Lookup) and formula.is_always(number)


def scale_for(arrays: Sequence[Floats]) -> float:
    """A power of ten that makes the numbers whole, or at least rounds them finely."""
    largest = max(max(_highest(x), -x.min(initial=0)) for x in arrays) or 1
    samples = (each[:: 1 + each.size // _SAMPLED] for each in arrays)
    sizes = [abs(each[np.isfinite(each)]) for each in [*samples, *(x[-1:] for x in arrays)]]
    typical = next((each.mean() for each in sizes if each.any()), 1)
    finest = min(max(1, 10 * _STEPS_IN_A_TYPICAL_NUMBER / typical), _LARGEST / largest)
    scale, most = 1.0, 10.0 ** np.floor(np.log10(finest))
    while scale < most and any((abs(x * scale - np.rint(x * scale)) > 1e-6).any() for x in sizes):
        scale *= 10
    return float(min(scale, most))


def _highest(numbers: Floats) -> float:
    highest = numbers.max(initial=0)
    return float(highest if highest < np.inf else numbers.max(initial=0, where=numbers < np.inf))


def nearest(numbers: Any) -> Whole:
    return np.asarray(np.rint(np.minimum(numbers, NEVER)), np.int64)


def at_least(numbers: Any) -> Whole:
    return nearest(np.ceil(numbers - 1e-6))


def at_most(numbers: Any) -> Whole:
    return nearest(np.floor(np.maximum(numbers, 0)))
