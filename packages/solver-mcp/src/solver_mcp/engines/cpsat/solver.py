"""One call of CP-SAT, with as many workers as suit the model's size."""

import math
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from ortools.sat.python import cp_model

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.cpsat.encoding import Encoding
from solver_mcp.engines.cpsat.parameters import new_solver

FOUND = (cp_model.OPTIMAL, cp_model.FEASIBLE)
DECIDED = (cp_model.OPTIMAL, cp_model.INFEASIBLE)
TINY = 3_000
"""Below this many literals, one worker usually ends before eight have started."""

_TINY_EFFORT = 0.02
_FULL_PORTFOLIO = 8
"""With fewer workers CP-SAT leaves out strategies, among them some that find proofs."""
_LARGE = 20_000
"""From this many literals on, workers that share a core get too little done."""
_POLL_SECONDS = 0.02


def solve(
    encoding: Encoding,
    search: SearchContext,
    seconds: float,
    should_stop: Callable[[], bool] = lambda: False,
    on_solution: Callable[[Sequence[int]], None] = lambda _: None,
    on_bound: Callable[[float], None] = lambda _: None,
) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
    cp = encoding.variables.cp
    encoding.variables.keep_time()
    if encoding.size < TINY and encoding.parameters is None:
        solver = new_solver(1, seconds, search.seed)
        solver.parameters.max_deterministic_time = _TINY_EFFORT
        if (status := solver.solve(cp)) in DECIDED:
            return solver, status
        seconds = max(0, seconds - solver.wall_time)
    fewest = _FULL_PORTFOLIO if encoding.size < _LARGE else 2  # one alone runs no local search
    is_alone = encoding.parameters is not None and search.cores < _FULL_PORTFOLIO // 2
    workers = 1 if is_alone else max(fewest, search.cores)
    solver = new_solver(workers, seconds, search.seed)
    for name, setting in (encoding.parameters or {}).items():
        setattr(solver.parameters, name, setting)
    solver.best_bound_callback = on_bound
    with ThreadPoolExecutor(
        1, initializer=_yield_cores, initargs=(max(1, workers / search.cores),)
    ) as pool:
        running = pool.submit(solver.solve, cp, _Reporter(on_solution))
        while not wait([running], _POLL_SECONDS).done:
            if not search.seconds_left() or should_stop():
                solver.stop_search()
    if (status := running.result()) == cp_model.MODEL_INVALID:
        raise ValueError(f"CP-SAT refused the model: {cp.validate()}")
    return solver, status


def _yield_cores(workers_per_core: float) -> None:
    """Weigh the workers together like one thread a core. On Linux each thread has a priority."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        steps = round(math.log(workers_per_core, 1.25))  # the scheduler's ratio for one step
        with suppress(OSError):  # a sandbox may forbid it
            os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + steps)


class _Reporter(cp_model.CpSolverSolutionCallback):
    def __init__(self, on_solution: Callable[[Sequence[int]], None]) -> None:
        super().__init__()
        self._on_solution = on_solution

    def on_solution_callback(self) -> None:
        self._on_solution(list(self.response_proto.solution))
