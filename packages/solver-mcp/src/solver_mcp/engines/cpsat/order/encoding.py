"""A model's order: its hard terms as constraints, the others as costs, and the lists read back."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import CpModel

from solver_mcp.engines.cpsat.order.arithmetic import Quantity, Unencodable
from solver_mcp.engines.cpsat.order.capacities import carry_along
from solver_mcp.engines.cpsat.order.cost_terms import cost_of, cost_terms
from solver_mcp.engines.cpsat.order.needs import needs_of, reads_position
from solver_mcp.engines.cpsat.order.timeline import Timeline
from solver_mcp.engines.cpsat.order.variables import OrderVariables
from solver_mcp.engines.cpsat.variables import Variables
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Term
from solver_mcp.model.formulas import leaves_of, reads_time
from solver_mcp.model.order import (
    DueBreaks,
    LegCosts,
    Loads,
    Opaque,
    Order,
    PairCosts,
    Timing,
    Waits,
    as_choice,
    as_pauses,
    formulas_of,
)
from solver_mcp.model.structures import Lists

_LITERALS_PER_LEAF = 8
"""What takes as long to build as one table or time in one formula."""


class OrderEncoding:
    """Admits every feasible order and, if that is plain and nothing was rounded, no other."""

    def __init__(self, variables: Variables, order: Order, hard: Iterable[Term]) -> None:
        if isinstance(order.timing, Opaque):
            raise Unencodable(order.timing.reason)
        self._order, timing = order, order.timing
        terms = [penalty.term for penalty in order.penalties]
        has_breaks = any(isinstance(term, DueBreaks) for term in terms)
        costs = [term.amount for term in terms if isinstance(term, LegCosts)]
        if (timing.breaks or timing.reloading or timing.frozen) and any(map(reads_time, costs)):
            raise Unencodable("its legs cost by when they begin, which may be after a pause")
        if timing.breaks and not has_breaks and reads_time(timing.travel):
            raise Unencodable("its legs depend on breaks that nothing requires")
        self._order_vars = order_vars = OrderVariables(variables, order, order.timing)
        self._timeline = Timeline(order_vars, has_breaks=has_breaks)
        for penalty in order.on(Level.HARD):
            for applies, amount in cost_terms(penalty.term, order_vars):
                doubt = math.floor(amount.error * amount.denominator)
                order_vars.arithmetic.require(amount.steps <= doubt, applies)
        for term in hard:
            if isinstance(term, BoundedSums) and order.values > 1:
                carry_along(term, order_vars)

    def costs(self, level: Level) -> Iterator[tuple[Fraction, Quantity]]:
        for penalty in self._order.on(level):
            yield penalty.weight, cost_of(penalty.term, self._order_vars)

    def read(self, solution: Sequence[int]) -> list[int]:
        lists = (self._order_vars.circuits or self._timeline).read(solution)
        choice, variables = as_choice(lists, self._order.entities), self._order_vars
        if self._timeline.pauses:
            return choice + self._timeline.pauses.read(solution, lists)
        flags = variables.trips.reloads.items() if variables.trips else ()
        reloads = [entity for entity, flag in flags if solution[flag.steps.index]]
        return choice + as_pauses(variables.timing, len(choice), reloads, [])

    def impose(self, lists: Lists, copy: CpModel) -> None:
        """Holds a copy of the model to this order within the lists."""
        order_vars = self._order_vars
        if order_vars.circuits:
            rounds = (
                [x, *stops, x] for x, stops in zip(order_vars.members.lists, lists, strict=True)
            )
            taken = {pair for nodes in rounds for pair in pairwise(nodes)}
            copy.add_bool_and([x.taken.steps for x in order_vars.circuits.legs if x[:2] in taken])
            return
        for one, other in (pair for stops in lists for pair in pairwise(stops)):
            if one in order_vars.ends and other in order_vars.starts:
                copy.add(order_vars.ends[one].steps <= order_vars.starts[other].steps)


def order_size(order: Order, allowed: NDArray[np.bool_]) -> int:
    """In literals, or work that is worth as much."""
    needs, members = needs_of(order), allowed[:, : order.values]
    placements, stops = int(members.sum()), int(members.any(axis=1).sum())
    shared = min(stops**2, int((members.sum(axis=0) ** 2).sum()))
    legs = (shared + 2 * placements) * needs.circuits
    total = placements * needs.time + legs * (1 + needs.time)
    if isinstance(timing := order.timing, Timing):
        total += placements * (len(timing.gaps) + 8 * len(timing.breaks)) + 4 * legs * bool(
            timing.reloading
        )
    for term in (penalty.term for penalty in order.penalties):
        formulas = formulas_of(term)
        if isinstance(term, PairCosts | Waits):
            reach = len(term.first)
        else:
            reach = legs if isinstance(term, LegCosts) else placements
        total += reach * sum(1 for each in formulas for _ in leaves_of(each))
        total += legs * (isinstance(term, Loads) or any(map(reads_position, formulas)))
    return _LITERALS_PER_LEAF * total
