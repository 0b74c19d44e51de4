"""First lists that have no cycle of precedences, and keep partners together."""

from heapq import heapify, heappop, heappush

import numpy as np

from solver_mcp.engines.list_annealing.layout import Arrays
from solver_mcp.model.grids import is_by_placement
from solver_mcp.model.order import Waits, as_choice
from solver_mcp.model.structures import Lists


def first_choice(arrays: Arrays) -> list[int]:
    """By earliest start, each entity goes to the list that would end it soonest."""
    grid, timing, domains = arrays.grid, arrays.timing, arrays.static.domains
    opens, durations = (
        np.nan_to_num(grid.by_placement(each)) if is_by_placement(each) else np.zeros(grid)
        for each in (timing.earliest, timing.duration)
    )
    later: list[list[tuple[int, bool]]] = [[] for _ in range(grid.entities)]
    blockers = [0] * grid.entities
    for term in (x.term for x in arrays.order.penalties if isinstance(x.term, Waits)):
        for first, second in zip(term.first.tolist(), term.second.tolist(), strict=True):
            later[first].append((second, term.same_value))
            blockers[second] += 1
    soonest = opens.min(axis=1).tolist()
    queue = [(blockers[x] > 0, soonest[x], x) for x in range(grid.entities)]
    heapify(queue)  # the blocked come last, unless they are freed sooner
    lists: Lists = [[] for _ in range(grid.values)]
    ends, placed = grid.by_value(timing.start).astype(float), set()
    bound_to: dict[int, int] = {}
    while queue:
        if (entity := heappop(queue)[2]) in placed:
            continue
        placed.add(entity)
        finish = np.maximum(ends, opens[entity].clip(soonest[entity])) + durations[entity] + 1e-9
        chosen = np.where(domains[entity, : grid.values], finish + 1e-9 * ends, np.inf).argmin()
        lists[value := bound_to.get(entity, int(chosen))].append(entity)
        ends[value] = finish[value]
        for other, is_together in later[entity]:
            blockers[other], soonest[other] = blockers[other] - 1, max(soonest[other], ends[value])
            bound_to.update({other: value} if is_together else {})
            if not blockers[other]:
                heappush(queue, (False, soonest[other], other))
    return as_choice(lists, grid.entities)
