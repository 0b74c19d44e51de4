"""Clarke and Wright's first routes. Their outline is one that annealing takes long to find."""

import numpy as np

from solver_mcp.engines.routing.records import Layout
from solver_mcp.model.structures import NEVER, Lists, Vehicle

_PARTNERS = 30


def join_by_savings(layout: Layout, vehicle: Vehicle) -> Lists:
    """Any number of routes for such a vehicle, longest first. It knows no windows or prizes."""
    costs, count = layout.costs[vehicle.profile], len(layout.demands)
    out, back = costs[vehicle.first_node, :count], costs[:count, vehicle.last_node]
    reversible = np.array_equal(costs[:count, :count], costs[:count, :count].T)
    reversible &= np.array_equal(out, back)
    fits = (layout.demands <= vehicle.capacities).all(axis=1) & (out + back < NEVER)
    routes = {stop: [stop] for stop in np.flatnonzero(fits).tolist()}
    """By each of their two ends."""
    loads = dict(enumerate(layout.demands))
    partners = layout.neighbours[:, 1 : 1 + _PARTNERS]
    stops, partners = np.repeat(np.arange(count), partners.shape[1]), partners.ravel()
    savings = back[stops] + out[partners] + vehicle.fixed_cost - costs[stops, partners]
    order = np.argsort(-savings)[: np.count_nonzero(savings >= 0)]
    for last, first in zip(stops[order].tolist(), partners[order].tolist(), strict=True):
        one, other = routes.get(last), routes.get(first)
        if not one or not other or one is other:
            continue
        load = loads[last] + loads[first]
        if (reversible or (one[-1], other[0]) == (last, first)) and all(load <= vehicle.capacities):
            joined = one[:: 1 if one[-1] == last else -1] + other[:: 1 if other[0] == first else -1]
            del routes[last], routes[first]
            for end in (joined[0], joined[-1]):
                routes[end], loads[end] = joined, load
    return sorted((each for end, each in routes.items() if each[0] == end), key=len, reverse=True)
