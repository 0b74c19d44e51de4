"""Running CP-SAT on a model with an order: for a proof, beside engines that are quicker to find."""

import time

import numpy as np
from ortools.sat.python import cp_model

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.cpsat.encoding import Objective, obstacle, size
from solver_mcp.engines.cpsat.feasibility import decide
from solver_mcp.engines.cpsat.order import Unencodable, tuning_for
from solver_mcp.engines.cpsat.search import Descent
from solver_mcp.engines.cpsat.solver import DECIDED
from solver_mcp.engines.cpsat.variables import OutOfTime
from solver_mcp.levels import Level
from solver_mcp.model import Model

_TYPICAL_SECONDS = 10
_GROWTH = 0.25
"""The size that can be settled grows with this power of the time."""
_PROMISING_LITERALS_PER_SECOND = 20_000
_FIRST_PATIENCE_SECONDS = 0.25


def is_promising(model: Model, search: SearchContext) -> bool:
    assert model.order
    seconds = max(search.seconds_left(), _TYPICAL_SECONDS / 2)
    most = tuning_for(model.order).entities * (seconds / _TYPICAL_SECONDS) ** _GROWTH
    literals = _PROMISING_LITERALS_PER_SECOND * seconds
    return model.entities <= most and size(model, strict=True) <= literals


def run_in_order(model: Model, search: SearchContext) -> bool:
    """Whether it found the best order, up to rounding. It leaves the least bad one to others."""
    try:
        if not obstacle(model, search, strict=True):
            descent = _Following(model, search, strict=True)
            return descent.run() == cp_model.OPTIMAL and descent.holds_up()
    except Unencodable:
        run_if_in_doubt(model, search)  # the hard rules may still be within its reach
    except OutOfTime:
        pass
    return False


def run_if_in_doubt(model: Model, search: SearchContext) -> None:
    """Only asks whether anything is feasible, and gives way as soon as another engine knows."""
    search = search.until(search.is_feasible)
    nobody = np.zeros(model.entities, bool)
    if search.seconds_left() and (answer := decide(model, search, nobody, None)):
        search.report(answer)


class _Following(Descent):
    def holds_up(self) -> bool:
        """Its last answer may owe its score to a comparison that rounding left in doubt."""
        penalties = zip(Level, self._search.penalties_of(self._finds[-1]), strict=True)
        return all(penalty <= self._ceilings.get(level, 0) for level, penalty in penalties)

    def _minimise(
        self, objective: Objective | None, seconds: float
    ) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
        """Starts anew from each better answer of another engine, ever less readily."""
        search, end = self._search, time.monotonic() + seconds
        patience = _FIRST_PATIENCE_SECONDS

        def is_overtaken() -> bool:
            is_news = (best := search.incumbent()) is not start and best not in self._finds
            is_time = began + patience < time.monotonic() < end - 2 * patience
            return is_news and is_time and search.is_feasible()

        while True:
            start, began = search.incumbent(), time.monotonic()
            solver, status = self._solve(objective, max(0, end - began), is_overtaken)
            if status in DECIDED or time.monotonic() + patience > end or not search.seconds_left():
                return solver, status
            patience *= 3
