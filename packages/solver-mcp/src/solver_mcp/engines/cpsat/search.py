"""Running CP-SAT: the hard rules as constraints first, then, failing that, as the top objective."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from ortools.sat.python import cp_model

from solver_mcp.engines.context import Bound, Found, GaveUp, Infeasible, SearchContext
from solver_mcp.engines.cpsat.encoding import Encoding, Objective, obstacle
from solver_mcp.engines.cpsat.solver import DECIDED, FOUND, solve
from solver_mcp.engines.cpsat.variables import OutOfTime
from solver_mcp.levels import Level
from solver_mcp.model import Model

NAME = "CP-SAT"

_SHARE_FOR_UPPER_LEVELS = 0.5
_SHARE_BEFORE_A_NEW_START = 0.25


def run(model: Model, search: SearchContext) -> bool:
    """Whether it has searched everything."""
    with suppress(OutOfTime):
        for strict in (True, False):
            if reason := obstacle(model, search, strict=strict):
                search.report(GaveUp(NAME, reason))
                return False
            status = Descent(model, search, strict=strict).run()
            if status != cp_model.INFEASIBLE:
                return status == cp_model.OPTIMAL
    return False


def whole_bound(bound: float) -> int:
    """CP-SAT's bound is a whole number, which may be off in its last digits as a float."""
    return bound if isinstance(bound, int) else round(bound - 8 * math.ulp(bound))


class Descent:
    """Minimises level after level, holding each at the best found."""

    def __init__(self, model: Model, search: SearchContext, *, strict: bool) -> None:
        self._search = search
        self._encoding = Encoding(model, search, strict=strict)
        # A bound holds only while every level above it is exact.
        self._exact = not (strict and model.error(Level.HARD))
        self._finds: list[Sequence[int]] = []
        self._ceilings: dict[Level, Fraction] = {}
        """The most that its answers may truly cost from here on."""

    def run(self) -> cp_model.CpSolverStatus:
        search, cp = self._search, self._encoding.variables.cp
        levels: Sequence[Level | None] = self._encoding.levels or [None]
        overall = cp_model.OPTIMAL
        for level in levels:
            objective = self._encoding.objective(level) if level else None
            if objective:
                cp.minimize(objective.expression)
            share = 1 if level is levels[-1] else _SHARE_FOR_UPPER_LEVELS
            solver, status = self._minimise(objective, search.seconds_left() * share)
            if status == cp_model.INFEASIBLE and not self._finds:
                if self._exact:
                    search.report(Infeasible(NAME))
                return status
            if status != cp_model.OPTIMAL:
                overall = cp_model.UNKNOWN
            if objective and status in FOUND:
                cp.add(objective.expression <= (steps := solver.value(objective.expression)))
                self._ceilings[objective.level] = steps * objective.unit + objective.error
            self._exact = self._exact and not (objective and objective.error)
        return overall

    def _minimise(
        self, objective: Objective | None, seconds: float
    ) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
        """If another engine is ahead early on, start once more from its answer."""
        search = self._search
        reserve = search.seconds_left() - seconds
        start = search.incumbent()

        def is_overtaken() -> bool:
            late = search.seconds_left() - reserve < seconds * (1 - _SHARE_BEFORE_A_NEW_START)
            early = search.seconds_left() - reserve > seconds / 2
            news = search.incumbent() not in (start, *self._finds[-1:])
            return bool(objective) and late and early and news and search.is_feasible()

        solver, status = self._solve(objective, seconds, is_overtaken)
        if status not in DECIDED and (left := search.seconds_left() - reserve) > seconds / 4:
            solver, status = self._solve(objective, left, lambda: False)
        return solver, status

    def _solve(
        self, objective: Objective | None, seconds: float, should_stop: Callable[[], bool]
    ) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
        search, encoding = self._search, self._encoding
        if search.is_feasible() or not encoding.strict:
            encoding.hint(search.incumbent())

        def on_solution(solution: Sequence[int]) -> None:
            self._finds.append(encoding.read(solution))
            search.report(Found(NAME, self._finds[-1]))

        def on_bound(bound: float) -> None:
            if objective and self._exact and math.isfinite(bound):
                least = whole_bound(bound) * objective.unit - objective.error
                search.report(Bound(objective.level, least, encoding.strict))
                if objective.level is Level.HARD and least > 0:
                    search.report(Infeasible(NAME))

        solver, status = solve(encoding, search, seconds, should_stop, on_solution, on_bound)
        if status in FOUND:
            on_solution(list(solver.response_proto.solution))
        if objective and status == cp_model.OPTIMAL:
            on_bound(solver.value(objective.expression))
        elif status in FOUND:
            on_bound(solver.best_objective_bound)
        return solver, status
