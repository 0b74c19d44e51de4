"""A fleet as the kernel's arrays."""

from dataclasses import astuple

import numpy as np

from solver_mcp.engines.records import Array, new_control
from solver_mcp.engines.routing import records
from solver_mcp.model.structures import NEVER, Fleet, Vehicle, Whole

_NEIGHBOURS = 100


def is_timed(fleet: Fleet) -> bool:
    limits = [*fleet.latest.tolist(), *(vehicle.latest_end for vehicle in fleet.vehicles)]
    return bool(min(limits, default=NEVER) < NEVER)


def lay_out(fleet: Fleet) -> records.Layout:
    costs = np.stack([profile.costs for profile in fleet.profiles])
    times = (
        np.stack([each.times for each in fleet.profiles])
        if is_timed(fleet)
        else np.zeros(costs.shape, np.int64)
    )
    costs_into = _transposed(costs)
    loads, changes = np.maximum(fleet.deliveries, fleet.pickups), fleet.pickups - fleet.deliveries
    changes[fleet.shipments[:, 1]] -= fleet.pickups[fleet.shipments[:, 0]]
    usual = loads.sum(axis=0) / np.count_nonzero(loads, axis=0).clip(1)
    layout = records.Layout(
        costs=costs,
        times=times,
        costs_into=costs_into,
        times_into=_transposed(times),
        demands=fleet.deliveries,
        changes=changes,
        weights=1 / usual.clip(1),
        neighbours=_neighbours(np.minimum(costs, costs_into).min(axis=0), len(fleet.prizes)),
    )
    # Numba would compile again, in mid-search, for any other order in memory.
    return records.Layout(*(np.require(each, requirements=["C", "W"]) for each in layout))


def new_state(
    fleet: Fleet, vehicles: list[Vehicle], layout: records.Layout, random: np.random.Generator
) -> records.State:
    """Its routes are yet to be loaded."""
    count = len(fleet.prizes)
    stops = np.zeros(count, records.STOP)
    stops["earliest"], stops["latest"], stops["prize"] = fleet.earliest, fleet.latest, fleet.prizes
    stops["size"] = np.maximum(fleet.deliveries, fleet.pickups) @ layout.weights
    stops["partner"] = np.arange(count)
    stops["partner"][fleet.shipments] = fleet.shipments[:, ::-1]
    stops["is_second"][fleet.shipments[:, 1]] = 1
    stops["prize"][fleet.prizes[stops["partner"]] >= NEVER] = NEVER
    depots = {(vehicle.profile, vehicle.first_node) for vehicle in vehicles}
    stops["remoteness"] = np.min([layout.costs[depot][:count] for depot in depots], axis=0)
    owners = np.zeros(len(vehicles), records.VEHICLE)
    for field in ("profile", "first_node", "last_node", "start", "latest_end", "fixed_cost"):
        owners[field] = [getattr(vehicle, field) for vehicle in vehicles]
    owners["kind"] = [vehicles.index(vehicle) for vehicle in vehicles]
    places = count + 1 if fleet.pickups.any() else 0
    if not is_timed(fleet):
        stops["earliest"] = owners["start"] = 0
    return records.State(
        stops=stops,
        vehicles=owners,
        capacities=np.array([vehicle.capacities for vehicle in vehicles], np.int64),
        routes=np.zeros((2, len(vehicles)), records.ROUTE),
        visits=np.zeros((2, len(vehicles), count + 2), records.VISIT),
        room=np.zeros((2, len(vehicles), len(layout.weights)), np.int64),
        rooms=np.zeros((len(vehicles), places, len(layout.weights), 3), np.int64),
        pool=np.zeros(count, np.int64),
        keys=np.zeros(count),
        touched=np.zeros(len(vehicles), np.int64),
        listed=np.zeros(2 * len(vehicles), np.int64),
        best=np.zeros((2, count), np.int64),
        control=new_control(records.CONTROL, random),
    )


def alike_together(fleet: Fleet) -> list[int]:
    return sorted(range(len(fleet.vehicles)), key=lambda number: astuple(fleet.vehicles[number]))


def _transposed(legs: Whole) -> Whole:
    """The same array where it can be, to keep more of it in the processor's cache."""
    turned = legs.transpose(0, 2, 1)
    return legs if np.array_equal(legs, turned) else turned.copy()


def _neighbours(legs: Whole, count: int) -> Array:
    apart = legs[:count, :count].copy()
    np.fill_diagonal(apart, -1)
    closest = np.argpartition(apart, min(_NEIGHBOURS, count) - 1)[:, :_NEIGHBOURS]
    return np.take_along_axis(closest, np.argsort(np.take_along_axis(apart, closest, 1)), 1)
