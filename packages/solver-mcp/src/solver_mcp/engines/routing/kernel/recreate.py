"""Putting the pooled stops back, one by one, each where it costs least."""

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.places import for_shipment, for_stop
from solver_mcp.engines.routing.kernel.routes import refresh, touch
from solver_mcp.engines.routing.records import ABSENT, NOW, Layout, State
from solver_mcp.model.structures import NEVER

_BOLD = 5
"""One round in so many ignores prizes and fixed costs: several stops may repay what none does."""


@helper
def recreate(layout: Layout, state: State) -> None:
    control = state.control[0]
    _sort_pool(state)
    control.listed = control.routes = 0
    spare = -1
    for vehicle in range(len(state.vehicles)):
        owner, empty = state.vehicles[vehicle], state.routes[NOW, vehicle].size == 0
        control.routes += not empty
        if owner.touched or (empty and owner.kind != spare):
            state.listed[control.listed] = vehicle
            control.listed += 1
        spare = owner.kind if empty else spare
    bold = not below(control, _BOLD)
    for index in range(control.pooled):
        node = state.pool[index]
        if state.stops[node].is_second:
            continue
        vehicle, place, later = _best_place(layout, state, node, bold)
        state.stops[node].route = state.stops[state.stops[node].partner].route = vehicle
        while place:
            _insert(layout, state, node, vehicle, place)
            node, place, later = state.stops[node].partner, later, 0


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
                stop.latest - stop.earliest
                if rule == 11
                else stop.earliest
                if rule == 12
                else -stop.latest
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
def _best_place(layout: Layout, state: State, node: int, bold: bool) -> tuple[int, int, int]:
    """Looks at the listed routes and the neighbours'; at all others only if those are no good."""
    control, stop = state.control[0], state.stops[node]
    prize = stop.prize + (stop.partner != node) * state.stops[stop.partner].prize
    least, chosen, good = float(NEVER if bold else min(prize, NEVER)), (ABSENT, 0, 0), False
    control.glance += 1
    near = control.listed + control.nearby
    for index in range(near + len(state.vehicles)):
        if index < control.listed:
            vehicle = state.listed[index]
        elif index < near:
            vehicle = state.stops[layout.neighbours[node, index - control.listed]].route
        elif good and control.nearby:
            break
        else:
            vehicle = index - near
        if vehicle < 0 or state.vehicles[vehicle].seen == control.glance:
            continue
        state.vehicles[vehicle].seen, route = control.glance, state.routes[NOW, vehicle]
        if not route.size and (index >= near or control.routes >= control.most_routes):
            continue
        excess = -route.excess
        for kind in range(len(layout.weights)):
            over = layout.demands[node, kind] - state.room[NOW, vehicle, kind]
            excess += layout.weights[kind] * max(0, over)
        extra = 0.0 if control.collects else control.penalty * excess
        if not route.size and not bold:
            extra += state.vehicles[vehicle].fixed_cost
        if max(extra, control.penalty * excess) >= least:
            continue
        limit, later = int(least - extra), 0
        if stop.partner == node:
            cost, place = for_stop(layout, state, node, vehicle, limit)
        else:
            cost, place, later = for_shipment(layout, state, node, vehicle, limit)
        if place:
            least, chosen = cost + extra, (vehicle, place, later)
            good = route.size > 0 and excess <= 0
    return chosen


@helper
def _insert(layout: Layout, state: State, node: int, vehicle: int, place: int) -> None:
    control, route, visits = (
        state.control[0],
        state.routes[NOW, vehicle],
        state.visits[NOW, vehicle],
    )
    if not route.size:
        control.routes += 1
        state.listed[control.listed] = min(vehicle + 1, len(state.vehicles) - 1)
        control.listed += 1
    route.size += 1
    for later in range(route.size + 1, place, -1):
        visits[later] = visits[later - 1]
    before, visit, after = visits[place - 1], visits[place], visits[place + 1]
    profile, visit.node = state.vehicles[vehicle].profile, node
    before.cost = layout.costs_into[profile, node, before.node]
    visit.cost = layout.costs[profile, node, after.node]
    if control.timed:
        before.time = layout.times_into[profile, node, before.node]
        visit.time = layout.times[profile, node, after.node]
    for kind in range(len(layout.weights)):
        state.room[NOW, vehicle, kind] -= layout.demands[node, kind]
    touch(state, vehicle)
    refresh(layout, state, vehicle)
