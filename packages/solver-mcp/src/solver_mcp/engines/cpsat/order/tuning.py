"""How CP-SAT goes about each kind of order, and up to what size that promises a proof."""

from typing import NamedTuple

from solver_mcp.engines.cpsat.order.needs import needs_of
from solver_mcp.levels import Level
from solver_mcp.model.order import Latest, LegCosts, Order


class Tuning(NamedTuple):
    parameters: dict[str, int]
    entities: int
    """About the most for which one core finds a proof in ten seconds."""


DISJUNCTIONS = {
    "linearization_level": 0,
    "use_precedences_in_disjunctive_constraint": False,
    "use_strong_propagation_in_disjunctive": True,
}
_CUTS = {"linearization_level": 2}


def tuning_for(order: Order) -> Tuning:
    needs = needs_of(order)
    goals = [x.term for x in order.penalties if x.level is not Level.HARD]
    if not needs.circuits:
        is_makespan = all(isinstance(term, Latest) for term in goals)
        return Tuning(DISJUNCTIONS, 120) if is_makespan else Tuning(_CUTS, 50)
    if needs.time:
        return Tuning({}, 30)
    is_tour = order.values == 1 and all(isinstance(x.term, LegCosts) for x in order.penalties)
    return Tuning(_CUTS, 110 if is_tour else 30)
