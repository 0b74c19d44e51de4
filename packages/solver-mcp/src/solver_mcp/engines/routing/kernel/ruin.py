"""Taking strings of stops out of routes that pass near one stop."""

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.routes import refresh, touch
from solver_mcp.engines.routing.records import ABSENT, NOW, POOLED, Layout, State
from solver_mcp.model.structures import NEVER


@helper
def choose_centre(state: State) -> int:
    """Mostly a required stop that is left out, if there is one."""
    control, count = state.control[0], len(state.stops)
    centre = below(control, count)
    if control.missing and below(control, 4):
        while state.stops[centre].route != ABSENT or state.stops[centre].prize < NEVER:
            centre = below(control, count)
    return centre


@helper
def ruin(layout: Layout, state: State, centre: int) -> None:
    """Stops that were left out join the pool too, where they are near."""
    control = state.control[0]
    control.glance += 1
    strings = 1 + int(uniform(control) * (4 * control.removals / (1 + control.longest) - 1))
    revivals = 1 + below(control, int(2 * control.removals))
    for node in layout.neighbours[centre]:
        stop = state.stops[node]
        if stop.route == ABSENT and revivals:
            revivals -= 1
            pool(state, node)
        elif stop.route >= 0 and state.vehicles[stop.route].seen != control.glance:
            if not strings:
                break
            strings, state.vehicles[stop.route].seen = strings - 1, control.glance
            _cut_string(layout, state, stop.route, stop.place)


@helper
def pool(state: State, node: int) -> None:
    """With its partner."""
    control = state.control[0]
    while state.stops[node].route != POOLED:
        stop = state.stops[node]
        stop.was_absent, stop.route, state.pool[control.pooled] = stop.route == ABSENT, POOLED, node
        control.pooled, node = control.pooled + 1, stop.partner


@helper
def _cut_string(layout: Layout, state: State, vehicle: int, around: int) -> None:
    """Half the time, a stretch in the middle of the string is spared."""
    control, route, visits = (
        state.control[0],
        state.routes[NOW, vehicle],
        state.visits[NOW, vehicle],
    )
    size, profile = route.size, state.vehicles[vehicle].profile
    length, spared = 1 + int(uniform(control) * min(size, control.longest)), 0
    if 1 < length < size and below(control, 2):
        spared = 1
        while length + spared < size and uniform(control) < control.keep_more:
            spared += 1
    lowest = max(1, around - length - spared + 1)
    first = lowest + below(control, min(around, size - length - spared + 1) - lowest + 1)
    gap, write, joined = first + 1 + below(control, length - 1), first, True
    for place in range(first, first + length + spared):
        if not gap <= place < gap + spared:
            pool(state, visits[place].node)
            write = min(write, state.stops[state.stops[visits[place].node].partner].place)
    for place in range(write, size + 2):
        node = visits[place].node
        if place <= size and state.stops[node].route == POOLED:
            joined = False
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
