"""Keeping each route's times, cost and excess load up to date."""

from solver_mcp.engines.jit import helper
from solver_mcp.engines.routing.records import AHEAD, HERE, KEPT, NOW, SO_FAR, Layout, State
from solver_mcp.model.structures import NEVER


@helper
def touch(state: State, vehicle: int) -> None:
    control = state.control[0]
    if not state.vehicles[vehicle].touched:
        state.vehicles[vehicle].touched, state.touched[control.touched] = 1, vehicle
        control.touched += 1


@helper
def rebuild(layout: Layout, state: State, vehicle: int) -> None:
    """From the route's size and its stops' nodes alone."""
    owner, visits = state.vehicles[vehicle], state.visits[NOW, vehicle]
    size = state.routes[NOW, vehicle].size
    visits[0].node, visits[0].start = owner.first_node, owner.start
    visits[size + 1].node, visits[size + 1].latest = owner.last_node, owner.latest_end
    for kind in range(len(layout.weights)):
        state.room[NOW, vehicle, kind] = state.capacities[vehicle, kind]
    for place in range(size + 1):
        visit, following = visits[place], visits[place + 1].node
        visit.cost = layout.costs[owner.profile, visit.node, following]
        if state.control[0].timed:
            visit.time = layout.times[owner.profile, visit.node, following]
        if place:
            state.stops[visit.node].route, state.stops[visit.node].place = vehicle, place
            for kind in range(len(layout.weights)):
                state.room[NOW, vehicle, kind] -= layout.demands[visit.node, kind]
    refresh(layout, state, vehicle)


@helper
def refresh(layout: Layout, state: State, vehicle: int) -> None:
    """After the route's visits and room have changed."""
    route, visits = state.routes[NOW, vehicle], state.visits[NOW, vehicle]
    cost, size = state.vehicles[vehicle].fixed_cost + visits[0].cost, route.size
    for place in range(1, size + 1):
        cost += visits[place].cost
    if state.control[0].timed:
        start, latest = visits[0].start, visits[size + 1].latest
        for place in range(1, size + 1):
            ahead, behind = visits[place], visits[size + 1 - place]
            start = max(start + visits[place - 1].time, state.stops[ahead.node].earliest)
            latest = min(latest - behind.time, state.stops[behind.node].latest)
            ahead.start, behind.latest = start, latest
        if visits[0].start + visits[0].time > latest:
            cost = NEVER
        for place in range(1, size + 1):
            cost = NEVER if visits[place].start > visits[place].latest else cost
    if not size:
        cost = visits[0].cost = 0
    route.cost, route.excess = cost, 0.0
    for kind in range(len(layout.weights)):
        route.excess += layout.weights[kind] * max(0, -_least_room(layout, state, vehicle, kind))


@helper
def _least_room(layout: Layout, state: State, vehicle: int, kind: int) -> int:
    """Brings `rooms` up to date on the way."""
    least = room = state.room[NOW, vehicle, kind]
    if state.control[0].collects:
        rooms, size = state.rooms[vehicle], state.routes[NOW, vehicle].size
        for place in range(size + 1):
            if place:
                room -= layout.changes[state.visits[NOW, vehicle, place].node, kind]
            least = min(least, room)
            rooms[place, kind, HERE], rooms[place, kind, SO_FAR] = room, least
        for place in range(size, -1, -1):
            room = rooms[place, kind, AHEAD] = min(room, rooms[place, kind, HERE])
    return least  # type: ignore[no-any-return]


@helper
def copy_route(layout: Layout, state: State, vehicle: int, source: int) -> None:
    """From NOW to KEPT, or back."""
    target = 1 - source
    state.routes[target, vehicle] = state.routes[source, vehicle]
    for kind in range(state.room.shape[2]):
        state.room[target, vehicle, kind] = state.room[source, vehicle, kind]
    size = state.routes[source, vehicle].size
    for place in range(size + 2):
        visit = state.visits[source, vehicle, place]
        state.visits[target, vehicle, place] = visit
        if 0 < place <= size:
            state.stops[visit.node].route, state.stops[visit.node].place = vehicle, place
    if source == KEPT:
        for kind in range(len(layout.weights)):
            _least_room(layout, state, vehicle, kind)
