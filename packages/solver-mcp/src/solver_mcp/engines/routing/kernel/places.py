"""Where in one route a stop, or a shipment, costs least.

Each search gives the least cost below `least` that keeps the route on time, and its spot or else
0. It passes over the spots up to `tried`, a cost and a spot, so that it can give them one by one.
"""

from typing import Any

import numpy as np

from solver_mcp.engines.jit import below, helper
from solver_mcp.engines.routing.kernel.routes import is_too_long
from solver_mcp.engines.routing.records import (
    AHEAD,
    HERE,
    NOW,
    PLACES,
    RELOAD_AFTER,
    RELOAD_BEFORE,
    SO_FAR,
    WAYS,
    Layout,
    State,
)
from solver_mcp.model.structures import NEVER

_BLINK = 100
"""One good place in so many is overlooked."""

Offer = tuple[int, int]


@helper
def for_stop(
    layout: Layout, state: State, node: int, vehicle: int, least: int, tried: Offer
) -> Offer:
    control, stop, visits = state.control[0], state.stops[node], state.visits[NOW, vehicle]
    profile, timed, chosen = state.vehicles[vehicle].profile, control.timed, 0
    into, out = layout.costs_into[profile, node], layout.costs[profile, node]
    latest = (
        min(stop.latest, stop.due + int(min(least / stop.fine, NEVER)))
        if stop.fine
        else stop.latest
    )
    for place in range(1 + state.vehicles[vehicle].locked, state.routes[NOW, vehicle].size + 2):
        before, after = visits[place - 1], visits[place]
        if timed and before.start > latest:
            break
        if timed and after.latest < stop.earliest:
            continue
        legs = into[np.uint64(before.node)] + out[np.uint64(after.node)]
        cost = legs - before.cost
        if cost >= least or legs >= NEVER:
            continue
        if timed:
            there = layout.times_into[profile, node, before.node]
            start = max(before.start + there, stop.earliest)
            arrival = start + layout.times[profile, node, after.node]
            if start > latest or arrival > after.latest:
                continue
            is_limited = state.vehicles[vehicle].longest < NEVER
            if is_limited and is_too_long(state, vehicle, place, node, there, arrival - start):
                continue
            if control.fined:
                cost += _fines(state, vehicle, place, arrival, _fine_of(stop, start), least - cost)
        if control.collects:
            cost += _penalty(
                state,
                _excess_at(layout, state, node, vehicle, place) - state.routes[NOW, vehicle].excess,
            )
        if cost < least and _is_taken(state, vehicle, cost, place * PLACES * WAYS, tried):
            least, chosen = cost, place * PLACES * WAYS
    return least, chosen


@helper
def for_trips(
    layout: Layout, state: State, node: int, vehicle: int, least: int, tried: Offer
) -> Offer:
    """For a stop, with a reload on either side of it, both or neither."""
    owner, route, stop = state.vehicles[vehicle], state.routes[NOW, vehicle], state.stops[node]
    visits, trips, depot = state.visits[NOW, vehicle], state.trips[vehicle], owner.first_node
    costs, times, chosen = layout.costs[owner.profile], layout.times[owner.profile], 0
    for place in range(1 + owner.locked, route.size + 2):
        before, after = visits[place - 1], visits[place]
        if after.latest < stop.earliest:
            continue
        for way in range(WAYS):
            begins, ends = way & RELOAD_BEFORE, way // RELOAD_AFTER
            added = begins + ends - after.reload
            if (begins and place == 1) or (ends and place > route.size):
                continue
            if added < 0 or route.trips + added > owner.most_trips:
                continue
            legs = (
                costs[before.node, depot] + costs[depot, node]
                if begins
                else costs[before.node, node]
            )
            legs += (
                costs[node, depot] + costs[depot, after.node] if ends else costs[node, after.node]
            )
            cost = legs - before.cost
            if cost >= least or legs >= NEVER:
                continue
            if begins or place == 1:
                back = before.start + begins * (times[before.node, depot] + owner.reload_time)
                start = (
                    max(back, stop.release, (1 - ends) * trips[place].release) + times[depot, node]
                )
            elif stop.release > trips[place - 1].leave_by:
                continue
            else:
                start = (
                    max(before.start, stop.release + trips[place - 1].busy)
                    + times[before.node, node]
                )
            start = max(start, stop.earliest)
            arrival = start + times[node, after.node]
            if ends:
                arrival = max(start + times[node, depot] + owner.reload_time, trips[place].release)
                arrival += times[depot, after.node]
            if start > stop.latest or arrival > after.latest:
                continue
            if state.control[0].fined:
                cost += _fines(state, vehicle, place, arrival, _fine_of(stop, start), least - cost)
            excess = 0.0
            for kind in range(len(layout.weights)):
                head, tail = (
                    state.rooms[vehicle, place - 1, kind, SO_FAR],
                    state.rooms[vehicle, place, kind, AHEAD],
                )
                room, own = state.capacities[vehicle, kind], layout.demands[node, kind]
                over = max(0, own + (1 - begins) * head + (1 - ends) * tail - room)
                over += begins * max(0, head - room) + ends * max(0, tail - room)
                over -= (
                    max(0, head - room) + max(0, tail - room)
                    if after.reload
                    else max(0, head + tail - room)
                )
                excess += layout.weights[kind] * over
            cost += int(max(-NEVER, min(state.control[0].penalty * excess, 2.0 * NEVER)))
            if cost < least and _is_taken(state, vehicle, cost, place * PLACES * WAYS + way, tried):
                least, chosen = cost, place * PLACES * WAYS + way
        if after.start > stop.latest and not trips[place].release:
            break
    return least, chosen


@helper
def for_shipment(
    layout: Layout, state: State, first: int, vehicle: int, least: int, tried: Offer
) -> Offer:
    control, route, visits = (
        state.control[0],
        state.routes[NOW, vehicle],
        state.visits[NOW, vehicle],
    )
    profile, end, second = (
        state.vehicles[vehicle].profile,
        route.size + 2,
        state.stops[first].partner,
    )
    costs, times = layout.costs[profile], layout.times[profile]
    costs_into, times_into = layout.costs_into[profile], layout.times_into[profile]
    pickup, delivery, chosen = state.stops[first], state.stops[second], 0
    for place in range(1, end):
        before = visits[place - 1]
        if before.start > pickup.latest:
            break
        clock = max(before.start + times_into[first, before.node], pickup.earliest)
        if clock > pickup.latest or visits[place].latest < clock:
            continue
        last, excess = first, 0.0
        leg, time = costs[first, visits[place].node], times[first, visits[place].node]
        detour = costs_into[first, before.node] + leg - before.cost + _fine_of(pickup, clock)
        for later in range(place, end):
            after, penalty = visits[later], 0
            if control.collects:
                excess = max(excess, _excess_on(layout, state, first, vehicle, later - 1))
                penalty = _penalty(state, excess - route.excess)
            cost = detour + penalty + costs_into[second, last] + costs[second, after.node] - leg
            if cost < least:
                start = max(clock + times_into[second, last], delivery.earliest)
                arrival, spot = (
                    start + times[second, after.node],
                    (place * PLACES + later + 1) * WAYS,
                )
                if control.fined:
                    cost += _fines(
                        state, vehicle, later, arrival, _fine_of(delivery, start), least - cost
                    )
                is_in_time = start <= delivery.latest and arrival <= after.latest
                if is_in_time and cost < least and _is_taken(state, vehicle, cost, spot, tried):
                    least, chosen = cost, spot
            if later + 1 == end or detour + penalty >= least:
                break
            passed = state.stops[after.node]
            clock = max(clock + time, passed.earliest)
            if clock > min(after.latest, delivery.latest):
                break
            if control.fined:
                detour += _fine_of(passed, clock) - _fine_of(passed, after.start)
            last, leg, time = after.node, after.cost, after.time
    return least, chosen


@helper
def _is_taken(state: State, vehicle: int, cost: int, spot: int, tried: Offer) -> bool:
    """It never blinks at an empty route, which may be a stop's last resort."""
    if cost < tried[0] or (cost == tried[0] and spot <= tried[1]):
        return False
    return below(state.control[0], _BLINK) > 0 or state.routes[NOW, vehicle].size == 0


@helper
def _fine_of(stop: Any, start: int) -> int:
    return int(min(stop.fine * (start - stop.due), NEVER)) if start > stop.due else 0


@helper
def _fines(state: State, vehicle: int, place: int, arrival: int, fines: int, enough: int) -> int:
    """With those that are added from this place on, by reaching it at this time."""
    visits, size = state.visits[NOW, vehicle], state.routes[NOW, vehicle].size
    while place <= size and fines < enough and arrival > visits[place].grace:
        stop = state.stops[visits[place].node]
        fines += _fine_of(stop, arrival) - _fine_of(stop, visits[place].start)
        arrival, place = arrival + visits[place].time, place + 1
    return fines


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
def _penalty(state: State, excess: float) -> int:
    return int(min(state.control[0].penalty * max(0.0, excess), 2.0 * NEVER))
