"""Routes that return to their depot to reload. Their loads are all deliveries."""

from solver_mcp.engines.jit import subroutine
from solver_mcp.engines.routing.records import AHEAD, NOW, SO_FAR, Layout, State
from solver_mcp.model.structures import NEVER


@subroutine
def lay_trips(layout: Layout, state: State, vehicle: int) -> None:
    """The route's legs, and each trip's load and release."""
    owner, route, visits = (
        state.vehicles[vehicle],
        state.routes[NOW, vehicle],
        state.visits[NOW, vehicle],
    )
    costs, times, depot = layout.costs[owner.profile], layout.times[owner.profile], owner.first_node
    trips, loads, size = state.trips[vehicle], state.rooms[vehicle], route.size
    visits[1].reload = visits[size + 1].reload = 0
    route.trips, route.excess, busy, leave_by = 1, 0.0, 0, NEVER
    for place in range(1, size + 2):
        before, visit = visits[place - 1], visits[place]
        if visit.reload:
            route.trips += 1
            busy, leave_by = times[depot, visit.node], NEVER
            before.cost = costs[before.node, depot] + costs[depot, visit.node]
            before.time = times[before.node, depot] + owner.reload_time + busy
        else:
            before.cost, before.time = (
                costs[before.node, visit.node],
                times[before.node, visit.node],
            )
            busy += before.time
        if place <= size:
            leave_by = min(leave_by, state.stops[visit.node].latest - busy)
        trips[place].busy, trips[place].leave_by = busy, leave_by
    release = trips[size + 1].release = 0
    for place in range(size, 0, -1):
        release = trips[place].release = max(release, state.stops[visits[place].node].release)
        release *= 1 - visits[place].reload
    for kind in range(len(layout.weights)):
        capacity = state.room[NOW, vehicle, kind] = state.capacities[vehicle, kind]
        so_far = ahead = loads[0, kind, SO_FAR] = loads[size + 1, kind, AHEAD] = 0
        for place in range(1, size + 1):
            back = size + 1 - place
            so_far = so_far * (1 - visits[place].reload) + layout.demands[visits[place].node, kind]
            ahead = ahead * (1 - visits[back + 1].reload) + layout.demands[visits[back].node, kind]
            loads[place, kind, SO_FAR], loads[back, kind, AHEAD] = so_far, ahead
            if place == size or visits[place + 1].reload:
                route.excess += layout.weights[kind] * max(0, so_far - capacity)
