"""Putting the pooled stops back, one by one, each where it costs least."""

import numpy as np

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.routing.kernel.routes import refresh, touch
from solver_mcp.engines.routing.records import ABSENT, NOW, Layout, State
from solver_mcp.model.structures import NEVER

_BLINK = 100
"""One good place in so many is overlooked."""
_BOLD = 5
"""One round in so many ignores prizes and fixed costs: several stops may repay what none does."""


@helper
def recreate(layout: Layout, state: State) -> None:
    control = state.control[0]
    _sort_pool(state)
    control.listed, spare = 0, False
    for vehicle in range(len(state.vehicles)):
        empty = state.routes[NOW, vehicle].size == 0
        if state.vehicles[vehicle].touched or (empty and not spare):
            state.listed[control.listed] = vehicle
            control.listed += 1
        spare = (spare or empty) and state.vehicles[vehicle].has_twin != 0
    bold = not below(control, _BOLD)
    for index in range(control.pooled):
        node = state.pool[index]
        vehicle, place = _best_place(layout, state, node, bold)
        state.stops[node].route = vehicle
        if vehicle != ABSENT:
            _insert(layout, state, node, vehicle, place)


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
def _best_place(layout: Layout, state: State, node: int, bold: bool) -> tuple[int, int]:
    """Looks at the listed routes and the neighbours'; at all others only if those are no good."""
    control, stop = state.control[0], state.stops[node]
    least, chosen, chosen_place, good = float(NEVER if bold else stop.prize), ABSENT, 0, False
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
        if not route.size and index >= near:
            continue
        excess = -route.excess
        for kind in range(len(layout.weights)):
            over = layout.demands[node, kind] - state.room[NOW, vehicle, kind]
            excess += layout.weights[kind] * max(0, over)
        extra = control.penalty * excess
        if not route.size and not bold:
            extra += state.vehicles[vehicle].fixed_cost
        if extra < least:
            detour, place = _scan(layout, state, node, vehicle, int(least - extra))
            if place:
                least, chosen, chosen_place = detour + extra, vehicle, place
                good = route.size > 0 and excess <= 0
    return chosen, chosen_place


@helper
def _scan(layout: Layout, state: State, node: int, vehicle: int, least: int) -> tuple[int, int]:
    """The least detour below `least` that keeps the route on time, and its place, or else 0."""
    control, stop, visits = state.control[0], state.stops[node], state.visits[NOW, vehicle]
    profile, chosen = state.vehicles[vehicle].profile, 0
    into, out = layout.costs_into[profile, node], layout.costs[profile, node]
    for place in range(1, state.routes[NOW, vehicle].size + 2):
        before, after = visits[place - 1], visits[place]
        legs = into[np.uint64(before.node)] + out[np.uint64(after.node)]
        if legs - before.cost >= least or legs >= NEVER:
            continue
        if control.timed:
            if before.start > stop.latest:
                break
            start = max(before.start + layout.times_into[profile, node, before.node], stop.earliest)
            if start > min(stop.latest, after.latest - layout.times[profile, node, after.node]):
                continue
        if below(control, _BLINK):
            least, chosen = legs - before.cost, place
    return least, chosen


@helper
def _insert(layout: Layout, state: State, node: int, vehicle: int, place: int) -> None:
    control, route, visits = (
        state.control[0],
        state.routes[NOW, vehicle],
        state.visits[NOW, vehicle],
    )
    if not route.size and state.vehicles[vehicle].has_twin:
        state.listed[control.listed] = vehicle + 1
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
