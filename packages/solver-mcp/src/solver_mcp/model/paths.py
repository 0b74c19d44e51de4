"""The quickest ways, where a detour may beat the direct leg."""

import numpy as np
from numpy.typing import NDArray

from solver_mcp.model.formulas import Floats


def soonest(direct: Floats, legs: Floats, stays: Floats, passable: NDArray[np.bool_]) -> Floats:
    """The arrival at each node: `direct`, or by way of passable nodes, with a stay at each.

    Nodes past the end of `passable` are not.
    """
    arrivals, changed = direct, np.flatnonzero(passable)
    while len(changed):
        via = ((arrivals + stays)[changed, None] + legs[changed]).min(axis=0)
        changed = np.flatnonzero((via < arrivals)[: len(passable)] & passable)
        arrivals = np.minimum(arrivals, via)
    return arrivals
