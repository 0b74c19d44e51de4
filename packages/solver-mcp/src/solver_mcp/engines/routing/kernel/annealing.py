"""Ruin and recreate under simulated annealing, after Christiaens and Vanden Berghe's SISR.

Windows are never broken. Capacities may be, at a penalty that rises while they are.
"""

import math

from solver_mcp.engines.jit import below, entry, helper, uniform
from solver_mcp.engines.routing.kernel.exchange import exchange, keeps_shipments
from solver_mcp.engines.routing.kernel.recreate import recreate
from solver_mcp.engines.routing.kernel.routes import copy_route, rebuild
from solver_mcp.engines.routing.kernel.ruin import choose_centre, pool, ruin
from solver_mcp.engines.routing.records import ABSENT, KEPT, NOW, Layout, State
from solver_mcp.model.structures import NEVER

_PLAIN = 3
"""One exchange in so many is judged as it is, with no ruin."""


@entry
def advance(layout: Layout, state: State, rounds: int) -> int:
    control = state.control[0]
    for _ in range(rounds):
        sound = disturb(layout, state)
        if control.pooled:
            recreate(layout, state)
        conclude(layout, state, sound and change_of(state) < allowance_of(state))
        if not control.missing and not control.overloaded and control.cost < control.best:
            control.best = control.cost
            keep_best(state)
    return rounds


@helper
def disturb(layout: Layout, state: State) -> bool:
    """Begins a round. False if that can no longer end well."""
    control, sound = state.control[0], True
    control.pooled = control.touched = 0
    if control.fresh:
        _load(layout, state)
        return sound
    centre = choose_centre(state)
    if uniform(control) < control.exchanges:
        exchange(layout, state, centre)
        sound = _settle(layout, state)
    if sound and (not control.touched or below(control, _PLAIN)):
        ruin(layout, state, centre)
    return sound


@helper
def keep_best(state: State) -> None:
    for node in range(len(state.stops)):
        stop = state.stops[node]
        state.best[0, node], state.best[1, node] = stop.route, stop.place
        if state.control[0].reloads:
            state.best[2, node] = (
                stop.route >= 0 and state.visits[NOW, stop.route, stop.place].reload > 0
            )


@helper
def _load(layout: Layout, state: State) -> None:
    """Takes each route as far as it is on time, and pools the stops that are left out."""
    control = state.control[0]
    control.cost = control.missing = control.overloaded = control.used = control.listed = 0
    for vehicle in range(len(state.vehicles)):
        route, owner = state.routes[NOW, vehicle], state.vehicles[vehicle]
        while True:
            rebuild(layout, state, vehicle)
            if route.size <= owner.locked or (
                route.cost < NEVER and keeps_shipments(state, vehicle)
            ):
                break
            state.stops[state.visits[NOW, vehicle, route.size].node].route = ABSENT
            route.size -= 1
        copy_route(layout, state, vehicle, NOW)
        control.cost += route.cost
        control.overloaded += route.excess > 0
        if route.size:
            state.vehicles[owner.kind].reach = vehicle + 1
    for node in range(len(state.stops)):
        stop = state.stops[node]
        if stop.route < 0:
            control.cost += stop.prize if stop.prize < NEVER else 0
            control.missing += stop.prize >= NEVER
            pool(state, node)


@helper
def _settle(layout: Layout, state: State) -> bool:
    """After an exchange. Whether its routes are on time, with their shipments whole."""
    control, sound = state.control[0], True
    for index in range(control.touched):
        rebuild(layout, state, state.touched[index])
    for index in range(control.touched):
        vehicle = state.touched[index]
        sound = (
            sound and state.routes[NOW, vehicle].cost < NEVER and keeps_shipments(state, vehicle)
        )
    return sound


@helper
def allowance_of(state: State) -> float:
    """A round is accepted if it changes the cost by less."""
    return float(-state.control[0].temperature * math.log(uniform(state.control[0])))


@helper
def change_of(state: State) -> float:
    """Required stops come first, and among them those that were most often left out."""
    control, change = state.control[0], 0.0
    missing = lack = overloaded = saved = 0
    for index in range(control.touched):
        vehicle = state.touched[index]
        now, kept = state.routes[NOW, vehicle], state.routes[KEPT, vehicle]
        if now.cost >= NEVER:
            return math.inf
        change += now.cost - kept.cost + control.penalty * (now.excess - kept.excess)
        overloaded += int(now.excess > 0) - int(kept.excess > 0)
        saved += (int(kept.size > 0) - int(now.size > 0)) * state.vehicles[vehicle].fixed_cost
    # No usual penalty would win back a dear vehicle that was saved by overloading others.
    if saved > control.dear and not control.mixed and control.overloaded + overloaded > 0:
        return math.inf
    for index in range(control.pooled):
        stop = state.stops[state.pool[index]]
        dropped = int(stop.route == ABSENT) - stop.was_absent
        if stop.prize < NEVER:
            change += dropped * stop.prize * control.greed
        else:
            missing, lack = missing + dropped, lack + dropped * (1 + stop.absences)
    return -math.inf if missing < 0 or lack < 0 else math.inf if lack else change


@helper
def conclude(layout: Layout, state: State, accepted: bool) -> None:
    """Ends a round: keeps its routes, or goes back."""
    control = state.control[0]
    for index in range(control.pooled):
        stop = state.stops[state.pool[index]]
        dropped = accepted * (int(stop.route == ABSENT) - stop.was_absent)
        if stop.prize < NEVER:
            control.cost += dropped * stop.prize
        else:
            control.missing += dropped
            stop.absences += stop.was_absent
        if not accepted:
            stop.route = ABSENT  # unless a kept route has it
    for index in range(control.touched):
        vehicle = state.touched[index]
        now, kept = state.routes[NOW, vehicle], state.routes[KEPT, vehicle]
        if accepted:
            control.cost += now.cost - kept.cost
            control.overloaded += int(now.excess > 0) - int(kept.excess > 0)
        state.vehicles[vehicle].touched = 0
        copy_route(layout, state, vehicle, NOW if accepted else KEPT)
    penalty = control.penalty * (control.rise if control.overloaded else control.fall)
    control.penalty = min(control.most_penalty, max(control.least_penalty, penalty))
    control.fresh = 0
