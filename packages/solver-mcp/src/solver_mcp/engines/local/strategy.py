"""What to search for: feasibility first, then level by level."""

from solver_mcp.engines.interface import Search
from solver_mcp.engines.local import squeezing
from solver_mcp.engines.local.climb import LEVELS, Climb
from solver_mcp.engines.local.improving import Improver
from solver_mcp.engines.local.layout import Arrays
from solver_mcp.engines.local.repairing import Repairer

_SHARE_FOR_FEASIBILITY = 0.9
_SHARE_FOR_REFINING = 0.35
_SHARE_FOR_MEDIUM = 0.3


def run(arrays: Arrays, search: Search) -> None:
    climb = Climb(arrays, search)
    ranks = [rank for rank, level in enumerate(LEVELS) if rank and climb.model.on(level)]
    climb.resume()
    if ranks and search.is_warm:
        Improver(climb, ranks[-1]).refine(_SHARE_FOR_REFINING * search.seconds_left())
        climb.resume()
    repairer = Repairer(climb)
    share = _SHARE_FOR_FEASIBILITY if ranks else 1
    repairer.repair(share * search.seconds_left(), is_needless=search.is_feasible)
    for rank in ranks:
        climb.resume()
        seconds = search.seconds_left() * (1 if rank == ranks[-1] else _SHARE_FOR_MEDIUM)
        if climb.walker.is_feasible and squeezing.suits(climb.model, rank):
            squeezing.Squeezer(climb, repairer, rank).squeeze(seconds)
        else:
            Improver(climb, rank).improve(seconds)
