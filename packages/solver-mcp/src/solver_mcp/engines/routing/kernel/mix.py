"""Giving a route the vehicle that suits it, where vehicles differ in size and price alone."""

from solver_mcp.engines.jit import helper
from solver_mcp.engines.routing.kernel.routes import rebuild, touch
from solver_mcp.engines.routing.records import ABSENT, NOW, Layout, State


@helper
def best_vehicle(layout: Layout, state: State, vehicle: int, node: int) -> tuple[int, float]:
    """Of its own and the listed empty ones, with the stop unless that is ABSENT; and the change."""
    control, owner, route = state.control[0], state.vehicles[vehicle], state.routes[NOW, vehicle]
    legs, chosen, least = (route.cost - owner.fixed_cost) / owner.rate, vehicle, 1e300
    for index in range(-1, control.listed):
        other = state.listed[index] if index >= 0 else vehicle
        if other == vehicle or not state.routes[NOW, other].size:
            cost = state.vehicles[other].fixed_cost + legs * state.vehicles[other].rate
            for kind in range(len(layout.weights)):
                load = state.capacities[vehicle, kind] - state.room[NOW, vehicle, kind]
                load += layout.demands[node, kind] if node != ABSENT else 0
                cost += (
                    control.penalty
                    * layout.weights[kind]
                    * max(0, load - state.capacities[other, kind])
                )
            if cost < least - 0.5:
                chosen, least = other, cost
    return chosen, least - route.cost - control.penalty * route.excess


@helper
def refit(layout: Layout, state: State) -> None:
    """Each route that has changed."""
    control = state.control[0]
    for index in range(control.touched if control.mixed else 0):
        vehicle = state.touched[index]
        size = state.routes[NOW, vehicle].size
        other = best_vehicle(layout, state, vehicle, ABSENT)[0] if size else vehicle
        if other != vehicle:
            for place in range(1, size + 1):
                state.visits[NOW, other, place].node = state.visits[NOW, vehicle, place].node
            state.routes[NOW, other].size, state.routes[NOW, vehicle].size = size, 0
            state.listed[control.listed] = vehicle
            control.listed += 1
            touch(state, other)
            for each in (vehicle, other):
                rebuild(layout, state, each)
