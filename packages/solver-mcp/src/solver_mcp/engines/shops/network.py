"""A shop's precedences, and what they alone say about each operation."""

from graphlib import TopologicalSorter

import numpy as np

from solver_mcp.model.structures import NEVER, Changeovers, Shop

Arcs = list[list[tuple[int, int]]]
"""By operation: other operations, each with the gap to it."""


class Network:
    def __init__(self, shop: Shop) -> None:
        self.shop, self.size = shop, len(shop.durations)
        self.allowed = shop.durations < NEVER
        changeovers = shop.changeovers or Changeovers(
            np.zeros(self.size, np.int64), np.zeros((self.allowed.shape[1], 1, 1), np.int64)
        )
        self.changeovers = np.ascontiguousarray(changeovers.times)
        self.families = np.append(changeovers.families, self.changeovers.shape[1] - 1)
        """By operation, and last for none."""
        self.shortest: list[int] = shop.durations.min(axis=1, initial=NEVER).tolist()
        gaps: list[dict[int, int]] = [{} for _ in range(self.size)]
        for before, after, gap in shop.precedences.tolist():
            gaps[after][before] = max(gap, gaps[after].get(before, 0))
        order = list(TopologicalSorter(dict(enumerate(gaps))).static_order())
        self.before = _without_implied(gaps, order)
        self.after: Arcs = [[] for _ in range(self.size)]
        for operation, arcs in enumerate(self.before):
            for other, gap in arcs:
                self.after[other].append((operation, gap))
        releases = np.where(self.allowed, shop.releases, NEVER).min(axis=1, initial=NEVER)
        self.heads = self._longest_paths(self.before, order, releases.tolist())
        """No operation starts before its head."""
        self.tails = self._longest_paths(self.after, order[::-1], [0] * self.size)
        """The least time from each operation's end to the end of all."""

    def _longest_paths(self, arcs: Arcs, order: list[int], least: list[int]) -> list[int]:
        for operation in order:
            for other, gap in arcs[operation]:
                least[operation] = max(least[operation], least[other] + self.shortest[other] + gap)
        return least


def _without_implied(gaps: list[dict[int, int]], order: list[int]) -> Arcs:
    """Drops arcs without a gap that others imply, such as a job's first step before its third."""
    ancestors, arcs = [0] * len(gaps), [list(each.items()) for each in gaps]
    for operation in order:
        distant = direct = 0
        for other in gaps[operation]:
            distant, direct = distant | ancestors[other], direct | 1 << other
        ancestors[operation] = distant | direct
        arcs[operation] = [(x, gap) for x, gap in arcs[operation] if gap or not distant >> x & 1]
    return arcs
