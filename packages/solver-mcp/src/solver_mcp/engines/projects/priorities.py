"""Activity lists: those that have begun come first, and each task after those it lags behind."""

from heapq import heapify, heappop, heappush

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.model.project.calendars import FAR
from solver_mcp.model.project.network import Network
from solver_mcp.model.project.windows import Windows, lag_order


def by_urgency(windows: Windows) -> list[int]:
    """By the latest start that the deadlines allow, and then by the work that must follow."""
    latest = -np.array(windows.limits.times[::2]).clip(-FAR // 4)
    tails = np.array(windows.tails.times[::2])
    ranks = np.argsort(np.lexsort((-tails, latest)))
    if (windows.network.arcs["is_lag"] == 0).any():
        # Tasks that a max gap ties together must follow each other closely.
        ranks = np.argsort(_depth_first(windows.network, ranks))
    return by_start(windows.network, ranks)


def by_start(network: Network, starts: Array) -> list[int]:
    ranks = np.argsort(lag_order(network))
    lags = network.arcs[network.arcs["is_lag"] == 1]
    lags = lags[(ranks[lags["source"]] < ranks[lags["target"]]) & ~network.is_fixed[lags["target"]]]
    after: list[list[int]] = [[] for _ in ranks]
    for source, target in zip(lags["source"].tolist(), lags["target"].tolist(), strict=True):
        after[source].append(target)
    unmet = np.bincount(lags["target"], minlength=len(ranks)).tolist()
    keys = list(zip((~network.is_fixed).tolist(), starts.tolist(), range(len(ranks)), strict=True))
    heapify(ready := [key for key, count in zip(keys, unmet, strict=True) if not count])
    order = []
    while ready:
        order.append(entity := heappop(ready)[2])
        for other in after[entity]:
            unmet[other] -= 1
            if not unmet[other]:
                heappush(ready, keys[other])
    return order


def _depth_first(network: Network, ranks: Array) -> list[int]:
    ties: list[list[int]] = [[] for _ in ranks]
    for one, other in network.arcs[network.arcs["is_lag"] == 0][["source", "target"]].tolist():
        ties[one].append(other)
        ties[other].append(one)
    order: dict[int, None] = {}
    pending = np.argsort(-ranks).tolist()
    while pending:
        if (entity := pending.pop()) not in order:
            order[entity] = None
            pending += ties[entity]
    return list(order)
