"""Keeping each route's times, cost and excess load up to date."""

from solver_mcp.engines.jit import helper
from solver_mcp.engines.routing.kernel.trips import lay_trips
from solver_mcp.engines.routing.records import AHEAD, HERE, KEPT, NOW, POOLED, SO_FAR, Layout, State
from solver_mcp.model.structures import NEVER


@helper
def touch(state: State, vehicle: int) -> None:
    control = state.control[0]
    if not state.vehicles[vehicle].touched:
        state.vehicles[vehicle].touched, state.touched[control.touched] = 1, vehicle
        control.touched += 1
        first = state.vehicles[state.vehicles[vehicle].kind]
        first.reach = max(first.reach, vehicle + 1)


@helper
def rebuild(layout: Layout, state: State, vehicle: int) -> None:
    """From the route's size, and its visits' nodes and reloads, alone."""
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
    control, owner = state.control[0], state.vehicles[vehicle]
    route, visits = state.routes[NOW, vehicle], state.visits[NOW, vehicle]
    if control.reloads:
        lay_trips(layout, state, vehicle)
    cost, size = owner.fixed_cost + visits[0].cost, route.size
    for place in range(1, size + 1):
        cost += visits[place].cost
    for place in range(1, size + 1 if control.tolled else 0):
        cost += layout.tolls[visits[place].node, owner.column]
    if control.timed:
        start, latest = visits[0].start, visits[size + 1].latest
        for place in range(1, size + 1):
            ahead, behind = visits[place], visits[size + 1 - place]
            start = max(start + visits[place - 1].time, state.stops[ahead.node].earliest)
            if control.reloads and (ahead.reload or place == 1):
                start = max(
                    start, state.trips[vehicle, place].release + state.trips[vehicle, place].busy
                )
            latest = min(latest - behind.time, state.stops[behind.node].latest)
            ahead.start, behind.latest = start, latest
        for place in range(1, size + 1):
            cost = NEVER if visits[place].start > visits[place].latest else cost
    if owner.longest < NEVER and is_too_long(state, vehicle, 0, 0, 0, 0):
        cost = NEVER
    if control.fined:
        fines, grace = 0.0, NEVER
        for place in range(size, 0, -1):
            visit, stop = visits[place], state.stops[visits[place].node]
            fines += stop.fine * max(0, visit.start - stop.due)
            grace = visit.grace = min(grace - visit.time, max(stop.due, visit.start))
        visits[size + 1].grace, route.fines = visits[size + 1].latest, int(min(fines + 0.5, NEVER))
        cost += route.fines
    if not size:
        cost = visits[0].cost = 0
    route.cost = NEVER if route.trips > owner.most_trips else cost
    if not control.reloads:
        route.excess = 0.0
        for kind in range(len(layout.weights)):
            route.excess += layout.weights[kind] * max(
                0, -_least_room(layout, state, vehicle, kind)
            )


@helper
def is_too_long(state: State, vehicle: int, place: int, node: int, there: int, onward: int) -> bool:
    """Its day, with the stop at this place, unless that is 0, and these times to and from it."""
    owner, visits = state.vehicles[vehicle], state.visits[NOW, vehicle]
    size, busy, clock, leaves = state.routes[NOW, vehicle].size, 0, owner.start, owner.latest_start
    for each in range(1, size + 2):
        time = visits[each - 1].time
        if each == place:
            busy, clock, time = busy + there, max(clock + there, state.stops[node].earliest), onward
            leaves = min(leaves, state.stops[node].latest - busy)
        busy, clock = busy + time, clock + time
        if each <= size:
            stop = state.stops[visits[each].node]
            clock, leaves = max(clock, stop.earliest), min(leaves, stop.latest - busy)
    return bool(max(busy, clock - leaves) > owner.longest)


@helper
def close_up(layout: Layout, state: State, vehicle: int, write: int) -> None:
    """Takes the pooled stops, from this place on, out of the route. Their reloads stay."""
    control, route, visits = (
        state.control[0],
        state.routes[NOW, vehicle],
        state.visits[NOW, vehicle],
    )
    size, profile, joined = route.size, state.vehicles[vehicle].profile, True
    for place in range(write, size + 2):
        node = visits[place].node
        if place <= size and state.stops[node].route == POOLED:
            joined = False
            visits[place + 1].reload |= visits[place].reload
            for kind in range(len(layout.weights)):
                state.room[NOW, vehicle, kind] += layout.demands[node, kind]
            continue
        if not joined:
            previous, joined = visits[write - 1], True
            previous.cost = layout.costs[profile, previous.node, node]
            if control.timed:
                previous.time = layout.times[profile, previous.node, node]
        visits[write] = visits[place]
        write += 1
    route.size = write - 2
    touch(state, vehicle)
    refresh(layout, state, vehicle)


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
    if source == KEPT and state.control[0].reloads:
        lay_trips(layout, state, vehicle)
    elif source == KEPT:
        for kind in range(len(layout.weights)):
            _least_room(layout, state, vehicle, kind)
