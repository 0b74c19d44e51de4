"""What to search for: feasibility first, then level by level."""

from solver_mcp.engines.annealing import value_elimination
from solver_mcp.engines.annealing.improving import Improver
from solver_mcp.engines.annealing.layout import Arrays
from solver_mcp.engines.annealing.repairing import Repairer
from solver_mcp.engines.annealing.trajectory import LEVELS, Trajectory
from solver_mcp.engines.context import SearchContext

_SHARE_FOR_FEASIBILITY = 0.9
_SHARE_FOR_REFINING = 0.35
_SHARE_FOR_MEDIUM = 0.3


def run(arrays: Arrays, search: SearchContext) -> None:
    trajectory = Trajectory(arrays, search)
    ranks = [rank for rank, level in enumerate(LEVELS) if rank and trajectory.model.on(level)]
    trajectory.resume()
    if ranks and search.start:
        Improver(trajectory, ranks[-1]).refine(_SHARE_FOR_REFINING * search.seconds_left())
        trajectory.resume()
    repairer = Repairer(trajectory)
    share = _SHARE_FOR_FEASIBILITY if ranks else 1
    repairer.repair(share * search.seconds_left(), is_needless=search.is_feasible)
    for rank in ranks:
        trajectory.resume()
        seconds = search.seconds_left() * (1 if rank == ranks[-1] else _SHARE_FOR_MEDIUM)
        if trajectory.walker.is_feasible and value_elimination.suits(trajectory.model, rank):
            value_elimination.ValueEliminator(trajectory, repairer, rank).eliminate(seconds)
        else:
            Improver(trajectory, rank).improve(seconds)
