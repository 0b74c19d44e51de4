"""The parameters of every CP-SAT solver that we build."""

from ortools.sat.python.cp_model import CpSolver


def new_solver(workers: int, seconds: float, seed: int) -> CpSolver:
    solver = CpSolver()
    solver.parameters.num_workers = workers
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.random_seed = seed
    solver.parameters.catch_sigint_signal = False
    # In 9.15, this presolve cuts off feasible answers once coefficients near 10^9
    # (google/or-tools#5293).
    solver.parameters.presolve_inclusion_work_limit = 0
    return solver
