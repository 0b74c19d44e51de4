"""A model's order: its hard terms as constraints, the others as costs, and the lists read back."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import CpModel

from solver_mcp.engines.cpsat.canvas import Canvas
from solver_mcp.engines.cpsat.order.arithmetic import Quantity, Unencodable
from solver_mcp.engines.cpsat.order.capacities import carry_along
from solver_mcp.engines.cpsat.order.charges import charges, cost_of
from solver_mcp.engines.cpsat.order.needs import needs_of, reads_position
from solver_mcp.engines.cpsat.order.stage import Stage
from solver_mcp.engines.cpsat.order.timeline import Timeline
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Term
from solver_mcp.model.formulas import leaves_of
from solver_mcp.model.order import (
    LegCosts,
    Loads,
    Opaque,
    Order,
    PairCosts,
    Waits,
    as_choice,
    formulas_of,
)
from solver_mcp.model.structures import Lists

_LITERALS_PER_LEAF = 8
"""What takes as long to build as one table or time in one formula."""


class OrderEncoding:
    """Admits every feasible order and, where nothing was rounded, no other."""

    def __init__(self, canvas: Canvas, order: Order, hard: Iterable[Term]) -> None:
        if isinstance(order.timing, Opaque):
            raise Unencodable(order.timing.reason)
        self._order = order
        self._stage = stage = Stage(canvas, order, order.timing)
        self._timeline = Timeline(stage)
        for penalty in order.on(Level.HARD):
            for applies, amount in charges(penalty.term, stage):
                doubt = math.floor(amount.error * amount.denominator)
                stage.arithmetic.require(amount.steps <= doubt, applies)
        for term in hard:
            if isinstance(term, BoundedSums) and order.values > 1:
                carry_along(term, stage)

    def costs(self, level: Level) -> Iterator[tuple[Fraction, Quantity]]:
        for penalty in self._order.on(level):
            yield penalty.weight, cost_of(penalty.term, self._stage)

    def read(self, solution: Sequence[int]) -> list[int]:
        lists = (self._stage.circuits or self._timeline).read(solution)
        return as_choice(lists, self._order.entities)

    def impose(self, lists: Lists, copy: CpModel) -> None:
        """Holds a copy of the model to this order within the lists."""
        stage = self._stage
        if stage.circuits:
            rounds = ([x, *stops, x] for x, stops in zip(stage.seats.lists, lists, strict=True))
            taken = {pair for nodes in rounds for pair in pairwise(nodes)}
            copy.add_bool_and([x.taken.steps for x in stage.circuits.legs if x[:2] in taken])
            return
        for one, other in (pair for stops in lists for pair in pairwise(stops)):
            if one in stage.ends and other in stage.starts:
                copy.add(stage.ends[one].steps <= stage.starts[other].steps)


def order_size(order: Order, allowed: NDArray[np.bool_]) -> int:
    """In literals, or work that is worth as much."""
    needs, seats = needs_of(order), allowed[:, : order.values]
    placements, stops = int(seats.sum()), int(seats.any(axis=1).sum())
    shared = min(stops**2, int((seats.sum(axis=0) ** 2).sum()))
    legs = (shared + 2 * placements) * needs.circuits
    total = placements * needs.time + legs * (1 + needs.time)
    for term in (penalty.term for penalty in order.penalties):
        formulas = formulas_of(term)
        if isinstance(term, PairCosts | Waits):
            reach = len(term.first)
        else:
            reach = legs if isinstance(term, LegCosts) else placements
        total += reach * sum(1 for each in formulas for _ in leaves_of(each))
        total += legs * (isinstance(term, Loads) or any(map(reads_position, formulas)))
    return _LITERALS_PER_LEAF * total
