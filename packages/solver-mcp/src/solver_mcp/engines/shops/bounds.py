"""Makespans that no schedule beats."""

from heapq import heappop, heappush

import numpy as np

from solver_mcp.engines.shops.network import Network
from solver_mcp.model.structures import NEVER, Shop, Whole


def lower_bound(shop: Shop) -> int:
    return bound_of(Network(shop))


def bound_of(network: Network) -> int:
    """The longest path, or the work that only one machine or one set of machines can do."""
    if not network.size:
        return 0
    work = np.array([network.heads, network.shortest, network.tails]).T
    bounds = [int(work.sum(axis=1).max()), _shared(work, network.allowed.shape[1])]
    by_machines: dict[bytes, list[int]] = {}
    for operation, machines in enumerate(network.allowed):
        by_machines.setdefault(machines.tobytes(), []).append(operation)
    for operations in by_machines.values():
        machines = int(network.allowed[operations[0]].sum())
        own = work[operations]
        bounds.append(_interrupted(own.tolist()) if machines == 1 else _shared(own, machines))
    return max(bounds)


def _shared(work: Whole, machines: int) -> int:
    heads, durations, tails = work.T
    return int(heads.min() - (-durations.sum() // max(1, machines)) + tails.min())


def _interrupted(work: list[list[int]]) -> int:
    """The optimum of one machine that may interrupt its work: always run the longest tail."""
    waiting: list[tuple[int, int]] = []
    now = bound = 0
    for head, duration, tail in [*sorted(work), [NEVER**2, 0, 0]]:
        while waiting and now < head:
            minus_tail, left = heappop(waiting)
            if now + left > head:
                heappush(waiting, (minus_tail, now + left - head))
            else:
                bound = max(bound, now + left - minus_tail)
            now += left
        now = head
        heappush(waiting, (-tail, duration))
    return bound
