"""Changes too wide for a ruin: a stretch is reversed, or two routes trade their ends or vehicles.

Each writes the routes of NOW from those of KEPT, which are the same when a round begins.
"""

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.routes import touch
from solver_mcp.engines.routing.records import KEPT, NOW, Layout, State

_PARTNERS = 12
_HANDOVER = 4
"""One exchange in so many is of vehicles, where they differ."""
_LENIENCE = 5
"""How many temperatures an exchange may cost, in the hope that the ruin after it repays that."""


@helper
def exchange(layout: Layout, state: State, node: int) -> None:
    """Perhaps. The routes that it touches are yet to be rebuilt."""
    control, stop = state.control[0], state.stops[node]
    one, other = stop.route, below(control, len(state.vehicles))
    if one < 0:
        return
    if state.vehicles[one].kind != state.vehicles[other].kind and not below(control, _HANDOVER):
        _trade(state, one, 0, other, 0, False)
        return
    allowance = _LENIENCE * control.temperature * uniform(control)
    for index in range(1, min(_PARTNERS, layout.neighbours.shape[1])):
        near = state.stops[layout.neighbours[node, index]]
        other = near.route
        turned = not control.timed and (other == one or below(control, 2) == 1)
        if other < 0 or (other == one and not turned):
            continue
        back = below(control, 2) if turned else 0
        cut, other_cut = stop.place - back, near.place - (back if turned else 1)
        if other == one and abs(cut - other_cut) < 2:
            continue
        if _promises(layout, state, one, cut, other, other_cut, turned, allowance):
            _trade(state, one, cut, other, other_cut, turned)
            return


@helper
def keeps_shipments(state: State, vehicle: int) -> bool:
    for place in range(1, state.routes[NOW, vehicle].size + 1):
        stop = state.stops[state.visits[NOW, vehicle, place].node]
        partner = state.stops[stop.partner]
        if partner.route != vehicle or (stop.is_second and partner.place > place):
            return False
    return True


@helper
def _promises(
    layout: Layout,
    state: State,
    one: int,
    cut: int,
    other: int,
    other_cut: int,
    turned: bool,
    allowance: float,
) -> bool:
    """By the two new legs alone."""
    profile = state.vehicles[one].profile
    a, b = state.visits[NOW, one, cut], state.visits[NOW, one, cut + 1]
    c, d = state.visits[NOW, other, other_cut], state.visits[NOW, other, other_cut + 1]
    costs, times = layout.costs[profile], layout.times[profile]
    if turned:
        return bool(costs[a.node, c.node] + costs[b.node, d.node] - a.cost - c.cost < allowance)
    if state.control[0].timed and (
        a.start + times[a.node, d.node] > d.latest or c.start + times[c.node, b.node] > b.latest
    ):
        return False
    return bool(costs[a.node, d.node] + costs[c.node, b.node] - a.cost - c.cost < allowance)


@helper
def _trade(state: State, one: int, cut: int, other: int, other_cut: int, turned: bool) -> None:
    """Cuts after these places. Turned, it joins head to head and tail to tail."""
    size, other_size = state.routes[KEPT, one].size, state.routes[KEPT, other].size
    touch(state, one)
    touch(state, other)
    if one == other:
        _write(state, one, min(cut, other_cut), one, max(cut, other_cut), min(cut, other_cut), -1)
        return
    if turned:
        first = _write(state, one, cut, other, other_cut, 0, -1)
        second = _write(state, other, 0, one, size, cut, -1)
        second = _write(state, other, second, other, other_cut + 1, other_size + 1, 1)
    else:
        first = _write(state, one, cut, other, other_cut + 1, other_size + 1, 1)
        second = _write(state, other, other_cut, one, cut + 1, size + 1, 1)
    state.routes[NOW, one].size, state.routes[NOW, other].size = first, second


@helper
def _write(
    state: State, vehicle: int, place: int, source: int, start: int, stop: int, step: int
) -> int:
    """A range of the source's places, behind this place. Returns the last that it wrote."""
    while start != stop:
        place += 1
        state.visits[NOW, vehicle, place].node = state.visits[KEPT, source, start].node
        start += step
    return place
