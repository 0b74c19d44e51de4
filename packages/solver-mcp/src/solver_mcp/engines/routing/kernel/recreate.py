"""Putting the pooled stops back, one by one, each where it costs least."""

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.mix import best_vehicle, refit
from solver_mcp.engines.routing.kernel.places import Offer, for_shipment, for_stop, for_trips
from solver_mcp.engines.routing.kernel.routes import refresh, touch
from solver_mcp.engines.routing.records import (
    ABSENT,
    NOW,
    PLACES,
    RELOAD_AFTER,
    RELOAD_BEFORE,
    WAYS,
    Layout,
    State,
)
from solver_mcp.model.structures import NEVER

UNTRIED = -4 * NEVER, 0

_BOLD = 5
"""One round in so many ignores prizes and fixed costs: several stops may repay what none does."""


@helper
def recreate(layout: Layout, state: State) -> None:
    bold = prepare(state)
    for index in range(state.control[0].pooled):
        node = state.pool[index]
        if not state.stops[node].is_second:
            vehicle, spot = _best_spot(layout, state, node, bold)
            if spot and not state.routes[NOW, vehicle].size:
                note_opening(state, vehicle)
            insert(layout, state, node, vehicle, spot)
    refit(layout, state)


@helper
def prepare(state: State) -> bool:
    """Sorts the pool and lists the routes. Whether the round is to be bold."""
    control, spare, vehicle = state.control[0], -1, 0
    _sort_pool(state)
    control.listed = control.used = 0
    while vehicle < len(state.vehicles):
        owner, empty = state.vehicles[vehicle], state.routes[NOW, vehicle].size == 0
        state.used[control.used] = vehicle
        control.used += not empty
        if (owner.touched and not empty) or (empty and owner.kind != spare):
            state.listed[control.listed] = vehicle
            control.listed += 1
        spare = owner.kind if empty else spare
        vehicle = vehicle + 1 if vehicle < state.vehicles[owner.kind].reach else owner.next_kind
    control.routes = control.used
    return not below(control, _BOLD) or (control.fresh > 0 and control.greed > 1)


@helper
def _sort_pool(state: State) -> None:
    """At random, or the largest, farthest, closest or most pressed for time first."""
    control = state.control[0]
    rule = below(control, 14 if control.timed else 11)
    for index in range(control.pooled):
        node = state.pool[index]
        stop, key = state.stops[node], uniform(control)
        if rule >= 11:
            key += (
                stop.due - stop.earliest
                if rule == 11
                else stop.earliest
                if rule == 12
                else -stop.due
            )
        elif rule >= 8:
            key = stop.remoteness if rule == 8 else -stop.remoteness
        elif rule >= 4:
            key = 1e-6 * key - stop.size
        if control.missing and stop.prize < NEVER:
            key += NEVER
        while index and state.keys[index - 1] > key:
            state.keys[index], state.pool[index] = state.keys[index - 1], state.pool[index - 1]
            index -= 1
        state.keys[index], state.pool[index] = key, node


@helper
def worth_of(state: State, node: int, bold: bool) -> float:
    """The most that putting the stop in may cost."""
    stop = state.stops[node]
    prize = stop.prize + (stop.partner != node) * state.stops[stop.partner].prize
    return float(NEVER if bold else min(prize * state.control[0].greed, NEVER))


@helper
def candidate(layout: Layout, state: State, node: int, index: int) -> int:
    """The listed routes, the neighbours', and then all that are used; each once, or else ABSENT."""
    control = state.control[0]
    if index < control.listed:
        vehicle = state.listed[index]
    elif index < control.listed + control.nearby:
        vehicle = state.stops[layout.neighbours[node, index - control.listed]].route
    else:
        vehicle = state.used[index - control.listed - control.nearby]
    if vehicle < 0 or state.vehicles[vehicle].seen == control.glance:
        return ABSENT
    state.vehicles[vehicle].seen = control.glance
    is_barred = not state.routes[NOW, vehicle].size and control.routes >= control.most_routes
    return ABSENT if is_barred else vehicle


@helper
def _best_spot(layout: Layout, state: State, node: int, bold: bool) -> tuple[int, int]:
    """It looks beyond the near routes only if those are no good."""
    control, least, chosen, good = state.control[0], worth_of(state, node, bold), (ABSENT, 0), False
    control.glance += 1
    near = control.listed + control.nearby
    for index in range(near + control.used):
        if index == near and good and control.nearby:
            break
        vehicle = candidate(layout, state, node, index)
        if vehicle != ABSENT:
            extra, fits = surcharge(layout, state, node, vehicle, bold)
            if extra < least:
                cost, spot = best_in_route(
                    layout, state, node, vehicle, int(least - extra), UNTRIED
                )
                if spot:
                    least, chosen, good = cost + extra, (vehicle, spot), fits
    return chosen


@helper
def surcharge(
    layout: Layout, state: State, node: int, vehicle: int, bold: bool
) -> tuple[float, bool]:
    """What the stop costs on the vehicle at any spot; and whether that is used and has room."""
    control, owner, route = state.control[0], state.vehicles[vehicle], state.routes[NOW, vehicle]
    excess = -route.excess
    for kind in range(len(layout.weights)):
        over = layout.demands[node, kind] - state.room[NOW, vehicle, kind]
        excess += layout.weights[kind] * max(0, over)
    extra = 0.0 if control.collects or control.reloads else control.penalty * excess
    if control.mixed and excess > 0 and route.size:
        before = best_vehicle(layout, state, vehicle, ABSENT)[1] if route.excess else 0.0
        extra = (best_vehicle(layout, state, vehicle, node)[1] - before) * (0.5 if bold else 1)
    if not route.size and not bold:
        extra += owner.fixed_cost
    if control.tolled:
        partner = state.stops[node].partner
        extra += (
            layout.tolls[node, owner.column]
            + (partner != node) * layout.tolls[partner, owner.column]
        )
    return extra, route.size > 0 and excess <= 0


@helper
def best_in_route(
    layout: Layout, state: State, node: int, vehicle: int, least: int, tried: Offer
) -> Offer:
    if state.control[0].reloads:
        return for_trips(layout, state, node, vehicle, least, tried)
    if state.stops[node].partner != node:
        return for_shipment(layout, state, node, vehicle, least, tried)
    return for_stop(layout, state, node, vehicle, least, tried)


@helper
def note_opening(state: State, vehicle: int) -> None:
    """Lists the next empty vehicle of its kind."""
    control = state.control[0]
    control.routes += 1
    for other in range(vehicle + 1, state.vehicles[vehicle].next_kind):
        if not state.routes[NOW, other].size:
            state.listed[control.listed] = other
            control.listed += 1
            break


@helper
def insert(layout: Layout, state: State, node: int, vehicle: int, spot: int) -> None:
    """With its partner. The vehicle may be ABSENT."""
    state.stops[node].route = state.stops[state.stops[node].partner].route = vehicle
    place, later, way = spot // (PLACES * WAYS), spot // WAYS % PLACES, spot % WAYS
    while place:
        _insert(layout, state, node, vehicle, place, way)
        node, place, later = state.stops[node].partner, later, 0


@helper
def _insert(layout: Layout, state: State, node: int, vehicle: int, place: int, way: int) -> None:
    route, visits = state.routes[NOW, vehicle], state.visits[NOW, vehicle]
    route.size += 1
    for later in range(route.size + 1, place, -1):
        visits[later] = visits[later - 1]
    before, visit, after = visits[place - 1], visits[place], visits[place + 1]
    profile, visit.node = state.vehicles[vehicle].profile, node
    visit.reload, after.reload = way & RELOAD_BEFORE, way // RELOAD_AFTER
    before.cost = layout.costs_into[profile, node, before.node]
    visit.cost = layout.costs[profile, node, after.node]
    if state.control[0].timed:
        before.time = layout.times_into[profile, node, before.node]
        visit.time = layout.times[profile, node, after.node]
    for kind in range(len(layout.weights)):
        state.room[NOW, vehicle, kind] -= layout.demands[node, kind]
    touch(state, vehicle)
    refresh(layout, state, vehicle)
