"""Asking whether the hard rules can be met, when some entities need not take part."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import assert_never

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model

from solver_mcp.engines.context import Found, Infeasible, SearchContext
from solver_mcp.engines.cpsat.encoding import Encoding, obstacle
from solver_mcp.engines.cpsat.order import Unencodable, relevant_entities
from solver_mcp.engines.cpsat.project import relevant_to
from solver_mcp.engines.cpsat.search import NAME
from solver_mcp.engines.cpsat.solver import FOUND, solve
from solver_mcp.engines.cpsat.variables import OutOfTime
from solver_mcp.levels import Level
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
    Term,
)
from solver_mcp.model.project.horizon import is_faithful


def decide(
    model: Model, search: SearchContext, optional: NDArray[np.bool_], hint: Sequence[int] | None
) -> Found | Infeasible | None:
    """An `optional` entity may be absent, shown as a value past the last. None is no answer."""
    relevant = ~optional
    for penalty in model.on(Level.HARD):
        relevant[_able_to_mend(penalty.term)] = True
    if order := model.order and replace(model.order, penalties=model.order.on(Level.HARD)):
        relevant = relevant_entities(order, relevant)
    if project := model.project and replace(model.project, penalties=model.project.on(Level.HARD)):
        relevant = relevant_to(model, relevant)
    model = Model(model.allowed & relevant[:, None], model.on(Level.HARD), order, project)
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
            return Infeasible(NAME) if not project or is_faithful(model, Level.HARD) else None
    return None


def _able_to_mend(term: Term) -> NDArray[np.int64]:
    """The entities whose presence can lower the term. Any other is best left out."""
    nobody = np.zeros(0, np.int64)
    match term:
        case BoundedSums(groups=groups, low=low):
            lifts = low[groups.group] > min(0, groups.amount.min(initial=0)) * len(groups.amount)
            return groups.entity[lifts | (groups.amount < 0)]
        case Stretches(groups=groups):
            return groups.entity if term.gaps or (term.low > 1).any() else nobody
        case SquaredSums(groups=groups):
            return groups.entity if (groups.amount < 0).any() else nobody
        case Costs() | Pairs() | Clashes() | Openings():
            return nobody
        case _:
            assert_never(term)
