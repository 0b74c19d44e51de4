"""Asking whether the hard rules can be met, when some entities need not take part."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model

from solver_mcp.engines.cpsat.canvas import OutOfTime
from solver_mcp.engines.cpsat.encoding import Encoding, obstacle
from solver_mcp.engines.cpsat.order import Unencodable, with_helpers
from solver_mcp.engines.cpsat.search import NAME
from solver_mcp.engines.cpsat.solver import FOUND, solve
from solver_mcp.engines.interface import Found, Infeasible, Search
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Model, Stretches, Term


def decide(
    model: Model, search: Search, optional: NDArray[np.bool_], hint: Sequence[int] | None
) -> Found | Infeasible | None:
    """An `optional` entity may be absent, shown as a value past the last. None is no answer."""
    helpful = ~optional
    for penalty in model.on(Level.HARD):
        helpful[_able_to_mend(penalty.term)] = True
    if order := model.order and replace(model.order, penalties=model.order.on(Level.HARD)):
        helpful = with_helpers(order, helpful)
    model = Model(model.allowed & helpful[:, None], model.on(Level.HARD), order)
    if obstacle(model, search, strict=True):
        return None
    with suppress(OutOfTime, Unencodable):
        encoding = Encoding(model, search, strict=True, optional=optional)
        if hint:
            encoding.hint(hint)
        solver, status = solve(encoding, search, search.seconds_left())
        if status in FOUND:
            return Found(NAME, encoding.read(list(solver.response_proto.solution)))
        if status == cp_model.INFEASIBLE and not model.error(Level.HARD):
            return Infeasible(NAME)
    return None


def _able_to_mend(term: Term) -> NDArray[np.int64]:
    """The entities whose presence can lower the term. Any other is best left out."""
    if isinstance(term, BoundedSums):
        groups = term.groups
        lifts = term.low[groups.group] > min(0, groups.amount.min(initial=0)) * len(groups.amount)
        return groups.entity[lifts | (groups.amount < 0)]
    if isinstance(term, Stretches) and (term.gaps or (term.low > 1).any()):
        return term.groups.entity
    return np.zeros(0, np.int64)
