"""The legs as the kernel wants them: the same both ways where possible, with each node's best."""

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.engines.tours.records import CANDIDATE
from solver_mcp.model.structures import NEVER, Whole

_WIDTH = 6
_BOND = -(2**55)
"""The cost of a leg that no tour will do without."""


class Graph:
    """Its nodes are the stops, the owner and, where the list's two ends differ, a second owner."""

    def __init__(self, legs: Whole, stops: int, *, directed: bool) -> None:
        self.legs, self.stops, self.directed = np.ascontiguousarray(legs), stops, directed
        if directed:
            self.candidates = np.stack([_by_regret(legs.T), _by_regret(legs)])
        else:
            self.candidates = np.stack([_by_spanning_tree(legs, stops)] * 2)

    def cycle(self, stops: list[int]) -> Array:
        return np.array([self.stops, *stops, *range(self.stops + 1, len(self.legs))])

    def stops_of(self, cycle: Array) -> list[int]:
        cycle = np.roll(cycle, -int(np.argmax(cycle == self.stops)))[1:]
        way = -1 if cycle[0] > self.stops else 1
        return list(cycle[cycle < self.stops][::way].tolist())


def undirected(legs: Whole) -> tuple[Graph, bool]:
    """The sums of both directions, and whether they rank all tours as the legs do.

    They do where the directions differ only at the owner, or by an amount that belongs to a stop.
    """
    stops = len(legs) - 1
    skew = legs - legs.T
    own = skew[:stops, 0]
    exact = np.array_equal(skew[:stops, :stops], own[:, None] - own)
    own = own * exact
    out, back = 2 * legs[stops, :stops] + own, 2 * legs[:stops, stops] - own
    ends = [out] if np.ptp(out - back) == 0 else [out, back]
    sums = np.full((stops + len(ends),) * 2, _BOND)
    np.add(legs[:stops, :stops], legs.T[:stops, :stops], out=sums[:stops, :stops])
    for node, end in enumerate(ends, stops):
        sums[node, :stops] = sums[:stops, node] = end
    return Graph(sums, stops, directed=False), exact


def nearest_first(legs: Whole) -> list[int]:
    stops, visited = [len(legs) - 1], np.zeros(len(legs), np.int64)
    for _ in range(len(legs) - 1):
        visited[stops[-1]] = 2 * NEVER
        stops.append(int(np.argmin(legs[stops[-1]] + visited)))
    return stops[1:]


def _by_regret(legs: Whole) -> Array:
    """Prefers legs that cost little more than the cheapest way into their target."""
    regret = legs.astype(float)
    np.fill_diagonal(regret, np.inf)
    regret -= regret.min(axis=1, keepdims=True)
    regret -= regret.min(axis=0)
    return _candidates(legs, regret)


def _by_spanning_tree(legs: Whole, stops: int) -> Array:
    """Prefers legs that a least spanning tree could take in cheaply: some of them join clusters."""
    longest = np.zeros(legs.shape)  # leg on the tree's path between two nodes
    parent, joined = np.zeros(stops, np.int64), np.zeros(stops, bool)
    link, node = np.full(stops, np.inf), 0
    for _ in range(stops - 1):
        joined[node], link[node] = True, np.inf
        closer = (legs[node, :stops] < link) & ~joined
        link[closer], parent[closer] = legs[node, :stops][closer], node
        node = int(np.argmin(link))
        longest[node] = longest[:, node] = np.maximum(longest[parent[node]], link[node])
        longest[node, node] = 0
    for owner in range(stops, len(legs)):
        longest[owner] = longest[:, owner] = legs[owner, :stops].min()
    regret = legs - 0.9 * longest
    np.fill_diagonal(regret, np.inf)
    return _candidates(legs, regret)


def _candidates(legs: Whole, regret: Array) -> Array:
    nodes = np.argpartition(regret, _WIDTH)[:, :_WIDTH]
    candidates = np.empty(nodes.shape, CANDIDATE)
    candidates["node"], candidates["cost"] = nodes, np.take_along_axis(legs, nodes, 1)
    return np.take_along_axis(candidates, np.argsort(candidates["cost"]), 1)
