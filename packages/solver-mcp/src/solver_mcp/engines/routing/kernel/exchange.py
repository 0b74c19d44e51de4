"""Changes too wide for a ruin: a stretch is reversed, or two routes trade their ends or vehicles.

Each writes the routes of NOW from those of KEPT, which are the same when a round begins.
"""

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.routes import touch
from solver_mcp.engines.routing.records import ABSENT, KEPT, NOW, Layout, State

_PARTNERS = 12
_HANDOVER = 4
"""One exchange in so many is of vehicles, where they differ, or else of later trips."""
_REVERSAL = 20
"""One in so many turns a whole route round, which matters to rules on order."""
_LENIENCE = 5
"""How many temperatures an exchange may cost, in the hope that the ruin after it repays that."""


@helper
def exchange(layout: Layout, state: State, node: int) -> None:
    """Perhaps. The routes that it touches are yet to be rebuilt."""
    control, stop = state.control[0], state.stops[node]
    one, pick = stop.route, below(control, control.used + control.listed)
    if one < 0:
        return
    other = state.used[pick] if pick < control.used else state.listed[pick - control.used]
    cut = other_cut = 0
    turned, is_whole = False, one != other and not below(control, _HANDOVER)
    if is_whole and control.reloads:
        cut, visits = _trip_start(state, one, stop.place), state.visits[NOW]
        while other_cut < state.routes[NOW, other].size:
            if visits[other, other_cut + 1].start > visits[one, cut + 1].start:
                break
            other_cut += 1
        other_cut = _trip_start(state, other, other_cut + 1)
    elif not is_whole or state.vehicles[one].kind == state.vehicles[other].kind:
        is_whole = False
        other, cut, other_cut, turned = _cuts_near(layout, state, node)
    if other >= 0:
        _trade(state, one, cut, other, other_cut, turned, is_whole and control.reloads > 0)


@helper
def _cuts_near(layout: Layout, state: State, node: int) -> tuple[int, int, int, bool]:
    """A neighbour's route or ABSENT, the cuts in both, and whether to turn."""
    control, stop = state.control[0], state.stops[node]
    one, allowance = stop.route, _LENIENCE * control.temperature * uniform(control)
    if not control.timed and not below(control, _REVERSAL):
        return one, state.vehicles[one].locked, state.routes[NOW, one].size, True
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
            return other, cut, other_cut, turned
    return ABSENT, 0, 0, False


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
    one_by, other_by = (b.grace, d.grace) if state.control[0].fined else (b.latest, d.latest)
    if state.control[0].timed and (
        a.start + times[a.node, d.node] > other_by or c.start + times[c.node, b.node] > one_by
    ):
        return False
    return bool(costs[a.node, d.node] + costs[c.node, b.node] - a.cost - c.cost < allowance)


@helper
def _trip_start(state: State, vehicle: int, place: int) -> int:
    """The place before the trip that this one is on, or that would follow the last."""
    while (
        1 < place <= state.routes[NOW, vehicle].size
        and not state.visits[NOW, vehicle, place].reload
    ):
        place -= 1
    return place - 1


@helper
def _trade(
    state: State, one: int, cut: int, other: int, other_cut: int, turned: bool, reloads: bool
) -> None:
    """Cuts after these places. Turned, it joins head to head and tail to tail."""
    if cut < state.vehicles[one].locked or other_cut < state.vehicles[other].locked:
        return
    if turned and (state.vehicles[one].locked or state.vehicles[other].locked) and one != other:
        return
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
    if reloads:
        state.visits[NOW, one, cut + 1].reload = state.visits[NOW, other, other_cut + 1].reload = 1
    state.routes[NOW, one].size, state.routes[NOW, other].size = first, second


@helper
def _write(
    state: State, vehicle: int, place: int, source: int, start: int, stop: int, step: int
) -> int:
    """A range of the source's places, behind this place. Returns the last that it wrote."""
    while start != stop:
        place += 1
        state.visits[NOW, vehicle, place].node = state.visits[KEPT, source, start].node
        state.visits[NOW, vehicle, place].reload = state.visits[
            KEPT, source, start + (step < 0)
        ].reload
        start += step
    return place
