"""Running CP-SAT: the hard rules as constraints first, then, failing that, as the top objective."""

import math
import threading
from collections.abc import Sequence
from contextlib import suppress

from ortools.sat.python import cp_model

from solver_mcp.engines.cpsat.canvas import Canvas, OutOfTime
from solver_mcp.engines.cpsat.encoding import Encoding, Objective, size
from solver_mcp.engines.interface import Bound, Found, GaveUp, Infeasible, Search
from solver_mcp.levels import Level
from solver_mcp.model import Model

NAME = "CP-SAT"

_FULL_PORTFOLIO = 8
"""With fewer workers CP-SAT leaves out strategies, among them some that find proofs."""
_LARGE = 20_000
"""From this many literals on, workers that share a core get too little done."""
_TINY = 2_000
"""Below this many literals, one worker usually ends before eight have started."""
_TINY_EFFORT = 0.02
_BYTES_PER_LITERAL = 600
_LITERALS_PER_SECOND = 500_000
_SHARE_FOR_A_FIRST_ANSWER = 0.7
_SHARE_FOR_MEDIUM = 0.7


def run(model: Model, search: Search, start: Sequence[int], *, start_is_feasible: bool) -> None:
    with suppress(OutOfTime):
        strict = _Descent(model, search, strict=True)
        if not strict.run(start if start_is_feasible else None):
            _Descent(model, search, strict=False).run(start)


class _Descent:
    """Minimises level after level, holding each at the best found."""

    def __init__(self, model: Model, search: Search, *, strict: bool) -> None:
        self._model = model
        self._search = search
        self._strict = strict
        self._size = size(model, strict=strict)

    def run(self, start: Sequence[int] | None) -> bool:
        """False when it shows or suspects that no assignment is admitted."""
        search = self._search
        room = search.memory_bytes / _BYTES_PER_LITERAL
        if self._size > min(room, _LITERALS_PER_SECOND * max(1, search.seconds_left())):
            lacking = "memory" if self._size > room else "time"
            search.report(GaveUp(NAME, f"its model would be too large for the {lacking} limit"))
            return True
        encoding = Encoding(self._model, search, strict=self._strict)
        canvas, hint = encoding.canvas, start
        # A bound holds only while every level above it is exact.
        exact = not (self._strict and self._model.error(Level.HARD))
        levels: Sequence[Level | None] = encoding.levels or [None]
        for level in levels:
            objective = encoding.objective(level) if level else None
            if objective:
                canvas.cp.minimize(objective.expression)
            _set_hint(canvas, hint)
            yields = level is Level.MEDIUM and level is not levels[-1]
            seconds = search.seconds_left() * (_SHARE_FOR_MEDIUM if yields else 1)
            solver, status = self._solve(canvas, seconds, impatient=hint is None)
            if status == cp_model.INFEASIBLE and hint is None and exact:
                search.report(Infeasible(NAME))
            if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                return hint is not None and status != cp_model.INFEASIBLE
            hint = canvas.read(list(solver.response_proto.solution))
            search.report(Found(NAME, hint))
            if objective:
                if exact:
                    self._report_bound(objective, solver)
                exact = exact and not objective.error
                canvas.cp.add(objective.expression <= solver.value(objective.expression))
        return True

    def _solve(
        self, canvas: Canvas, seconds: float, *, impatient: bool
    ) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
        """An `impatient` search that finds nothing stops early, leaving time for the least bad."""
        canvas.keep_time()
        if self._size < _TINY:
            solver = self._solver(1, seconds)
            solver.parameters.max_deterministic_time = _TINY_EFFORT
            if (status := solver.solve(canvas.cp)) in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
                return solver, status
            seconds = max(0, seconds - solver.wall_time)
        fewest = _FULL_PORTFOLIO if self._size < _LARGE else 2  # one alone runs no local search
        solver = self._solver(max(fewest, self._search.cores), seconds)
        patience = threading.Timer(seconds * _SHARE_FOR_A_FIRST_ANSWER, solver.stop_search)
        if impatient and self._model.on(Level.HARD):
            patience.start()
        try:
            status = solver.solve(canvas.cp, _Reporter(canvas, self._search, patience))
        finally:
            patience.cancel()
        if status == cp_model.MODEL_INVALID:
            raise ValueError(f"CP-SAT refused the model: {canvas.cp.validate()}")
        return solver, status

    def _solver(self, workers: int, seconds: float) -> cp_model.CpSolver:
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = workers
        solver.parameters.max_time_in_seconds = seconds
        solver.parameters.random_seed = self._search.seed
        solver.parameters.catch_sigint_signal = False
        return solver

    def _report_bound(self, objective: Objective, solver: cp_model.CpSolver) -> None:
        least = math.ceil(solver.best_objective_bound - 1e-6) * objective.unit - objective.error
        self._search.report(Bound(objective.level, least))
        if objective.level is Level.HARD and least > 0:
            self._search.report(Infeasible(NAME))


class _Reporter(cp_model.CpSolverSolutionCallback):
    def __init__(self, canvas: Canvas, search: Search, patience: threading.Timer) -> None:
        super().__init__()
        self._canvas = canvas
        self._search = search
        self._patience = patience

    def on_solution_callback(self) -> None:
        self._patience.cancel()
        choice = self._canvas.read(list(self.response_proto.solution))
        self._search.report(Found(NAME, choice, interim=True))


def _set_hint(canvas: Canvas, choice: Sequence[int] | None) -> None:
    canvas.cp.clear_hints()  # type: ignore[no-untyped-call]
    for literals, chosen in zip(canvas.on, choice or (), strict=False):
        for value, literal in literals.items():
            canvas.cp.add_hint(literal, value == chosen)
