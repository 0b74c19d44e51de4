"""Taking strings of stops out of routes that pass near one stop."""

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.routes import close_up
from solver_mcp.engines.routing.records import ABSENT, NOW, POOLED, Layout, State
from solver_mcp.model.structures import NEVER

_CLEARING, _WHOLE_ROUTE = 30, 3
"""In a mixed fleet, one string in so many is the whole route, if that has so few strings."""
_GLANCES = 30
"""At so many stops, in search of a valuable one that is left out."""
_MERGING = 4
"""One string in so many takes its reloads with it."""


@helper
def choose_centre(state: State) -> int:
    """Mostly a required stop that is left out, if there is one; else often a valuable one."""
    control, count = state.control[0], len(state.stops)
    centre = below(control, count)
    if control.missing and below(control, 4):
        while state.stops[centre].route != ABSENT or state.stops[centre].prize < NEVER:
            centre = below(control, count)
    elif not below(control, 4):
        for _ in range(_GLANCES):
            node = below(control, count)
            if state.stops[node].route == ABSENT and state.stops[node].prize > control.dear:
                return node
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
            if stop.place <= state.vehicles[stop.route].locked:
                continue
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
    control, visits, locked = (
        state.control[0],
        state.visits[NOW, vehicle],
        state.vehicles[vehicle].locked,
    )
    size, around = state.routes[NOW, vehicle].size - locked, around - locked
    length, spared = 1 + int(uniform(control) * min(size, control.longest)), 0
    if control.mixed and size < _WHOLE_ROUTE * control.longest and not below(control, _CLEARING):
        length = size
    if 1 < length < size and below(control, 2):
        spared = 1
        while length + spared < size and uniform(control) < control.keep_more:
            spared += 1
    lowest = max(1, around - length - spared + 1)
    first = locked + lowest + below(control, min(around, size - length - spared + 1) - lowest + 1)
    gap, write, merges = first + 1 + below(control, length - 1), first, 0
    if control.reloads:
        merges = int(not below(control, _MERGING))
        visits[first + length + spared].reload &= 1 - merges
    for place in range(first, first + length + spared):
        if not gap <= place < gap + spared:
            pool(state, visits[place].node)
            visits[place].reload &= 1 - merges
            write = min(write, state.stops[state.stops[visits[place].node].partner].place)
    close_up(layout, state, vehicle, write)
