"""Where in one route a stop, or a shipment, costs least."""

import numpy as np

from solver_mcp.engines.jit import below, helper
from solver_mcp.engines.routing.records import AHEAD, HERE, NOW, SO_FAR, Layout, State
from solver_mcp.model.structures import NEVER

_BLINK = 100
"""One good place in so many is overlooked."""


@helper
def for_stop(layout: Layout, state: State, node: int, vehicle: int, least: int) -> tuple[int, int]:
    """The least cost below `least` that keeps the route on time, and its place, or else 0."""
    control, stop, visits = state.control[0], state.stops[node], state.visits[NOW, vehicle]
    profile, timed, chosen = state.vehicles[vehicle].profile, control.timed, 0
    into, out = layout.costs_into[profile, node], layout.costs[profile, node]
    for place in range(1, state.routes[NOW, vehicle].size + 2):
        before, after = visits[place - 1], visits[place]
        if timed and before.start > stop.latest:
            break
        if timed and after.latest < stop.earliest:
            continue
        legs = into[np.uint64(before.node)] + out[np.uint64(after.node)]
        cost = legs - before.cost
        if cost >= least or legs >= NEVER:
            continue
        if timed:
            start = max(before.start + layout.times_into[profile, node, before.node], stop.earliest)
            if start > min(stop.latest, after.latest - layout.times[profile, node, after.node]):
                continue
        if control.collects:
            cost += _fine(state, vehicle, _excess_at(layout, state, node, vehicle, place))
        if cost < least and not _blinks(state, vehicle):
            least, chosen = cost, place
    return least, chosen


@helper
def for_shipment(
    layout: Layout, state: State, first: int, vehicle: int, least: int
) -> tuple[int, int, int]:
    """As `for_stop`, with the places of both stops once they are in."""
    control, visits, second = (
        state.control[0],
        state.visits[NOW, vehicle],
        state.stops[first].partner,
    )
    profile, end = state.vehicles[vehicle].profile, state.routes[NOW, vehicle].size + 2
    costs, times = layout.costs[profile], layout.times[profile]
    costs_into, times_into = layout.costs_into[profile], layout.times_into[profile]
    pickup, delivery = state.stops[first], state.stops[second]
    chosen = chosen_later = 0
    for place in range(1, end):
        before = visits[place - 1]
        if before.start > pickup.latest:
            break
        clock = max(before.start + times_into[first, before.node], pickup.earliest)
        if clock > pickup.latest or visits[place].latest < clock:
            continue
        last, excess = first, 0.0
        leg, time = costs[first, visits[place].node], times[first, visits[place].node]
        detour = costs_into[first, before.node] + leg - before.cost
        for later in range(place, end):
            after, fine = visits[later], 0
            if control.collects:
                excess = max(excess, _excess_on(layout, state, first, vehicle, later - 1))
                fine = _fine(state, vehicle, excess)
            cost = detour + fine + costs_into[second, last] + costs[second, after.node] - leg
            if cost < least:
                start = max(clock + times_into[second, last], delivery.earliest)
                latest = min(delivery.latest, after.latest - times[second, after.node])
                if start <= latest and not _blinks(state, vehicle):
                    least, chosen, chosen_later = cost, place, later + 1
            if later + 1 == end or detour + fine >= least:
                break
            clock = max(clock + time, state.stops[after.node].earliest)
            if clock > min(after.latest, delivery.latest):
                break
            last, leg, time = after.node, after.cost, after.time
    return least, chosen, chosen_later


@helper
def _blinks(state: State, vehicle: int) -> bool:
    """Never at an empty route, which may be a stop's last resort."""
    return not below(state.control[0], _BLINK) and state.routes[NOW, vehicle].size > 0


@helper
def _excess_at(layout: Layout, state: State, node: int, vehicle: int, place: int) -> float:
    rooms, excess = state.rooms[vehicle, place - 1], 0.0
    for kind in range(len(layout.weights)):
        brought = layout.demands[node, kind]
        taken = brought + layout.changes[node, kind]
        over = max(brought - rooms[kind, SO_FAR], taken - rooms[kind, AHEAD])
        excess += layout.weights[kind] * max(0, over)
    return excess


@helper
def _excess_on(layout: Layout, state: State, first: int, vehicle: int, place: int) -> float:
    """On the leg from this place, with the shipment on board."""
    excess = 0.0
    for kind in range(len(layout.weights)):
        over = layout.changes[first, kind] - state.rooms[vehicle, place, kind, HERE]
        excess += layout.weights[kind] * max(0, over)
    return excess


@helper
def _fine(state: State, vehicle: int, excess: float) -> int:
    more = max(0.0, excess - state.routes[NOW, vehicle].excess)
    return int(min(state.control[0].penalty * more, 2.0 * NEVER))
