"""A fleet as the kernel's arrays."""

import threading
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from solver_mcp.engines.records import Array, new_control
from solver_mcp.engines.routing import records
from solver_mcp.model.structures import NEVER, RELOAD, Fleet, Whole

_NEIGHBOURS = 100
_CELLS_AT_ONCE = 2**18

_layouts: WeakKeyDictionary[Fleet, records.Layout] = WeakKeyDictionary()
_laying_out = threading.Lock()


def is_timed(fleet: Fleet) -> bool:
    limits = [*fleet.latest.tolist(), *(min(x.latest_end, x.longest) for x in fleet.vehicles)]
    return bool(fleet.fines or min(limits, default=NEVER) < NEVER)


def layout_of(fleet: Fleet) -> records.Layout:
    """Made once for all cores."""
    with _laying_out:
        if fleet not in _layouts:
            _layouts[fleet] = _lay_out(fleet)
        return _layouts[fleet]


def _lay_out(fleet: Fleet) -> records.Layout:
    count, costs = len(fleet.prizes), _stacked([profile.costs for profile in fleet.profiles])
    costs_into, times = _transposed(costs), np.zeros(costs.shape, np.int64)
    if is_timed(fleet):
        times = _stacked([profile.times for profile in fleet.profiles])
    loads, changes = np.maximum(fleet.deliveries, fleet.pickups), fleet.pickups - fleet.deliveries
    changes[fleet.shipments[:, 1]] -= fleet.pickups[fleet.shipments[:, 0]]
    usual = loads.sum(axis=0) / np.count_nonzero(loads, axis=0).clip(1)
    layout = records.Layout(
        costs=costs,
        times=times,
        costs_into=costs_into,
        times_into=_transposed(times) if is_timed(fleet) else times,
        tolls=np.zeros((count, 1), np.int64) if fleet.tolls is None else fleet.tolls,
        demands=fleet.deliveries,
        changes=changes,
        weights=1 / usual.clip(1),
        neighbours=_neighbours(costs, costs_into, count),
    )
    # Numba would compile again, in mid-search, for any other order in memory.
    return records.Layout(*(np.require(each, requirements=["C", "W"]) for each in layout))


def new_state(
    fleet: Fleet, numbers: list[int], layout: records.Layout, random: np.random.Generator
) -> records.State:
    """For the fleet's vehicles in this order. Its routes are yet to be loaded."""
    count, vehicles = len(fleet.prizes), [fleet.vehicles[number] for number in numbers]
    stops = np.zeros(count, records.STOP)
    stops["earliest"], stops["latest"], stops["prize"] = fleet.earliest, fleet.latest, fleet.prizes
    stops["due"] = np.minimum(fleet.fines.due, fleet.latest) if fleet.fines else fleet.latest
    stops["fine"] = fleet.fines.rate if fleet.fines else 0
    stops["release"] = 0 if fleet.releases is None else fleet.releases
    stops["size"] = np.maximum(fleet.deliveries, fleet.pickups) @ layout.weights
    stops["partner"] = np.arange(count)
    stops["partner"][fleet.shipments] = fleet.shipments[:, ::-1]
    stops["is_second"][fleet.shipments[:, 1]] = 1
    stops["prize"][fleet.prizes[stops["partner"]] >= NEVER] = NEVER
    depots = {(vehicle.profile, vehicle.first_node) for vehicle in vehicles}
    stops["remoteness"] = np.min([layout.costs[depot][:count] for depot in depots], axis=0)
    owners = _owners(fleet, numbers, layout)
    places = count + 2 if fleet.pickups.any() or fleet.releases is not None else 0
    if not is_timed(fleet):
        stops["earliest"] = stops["release"] = owners["start"] = owners["reload_time"] = 0
    return records.State(
        stops=stops,
        vehicles=owners,
        capacities=np.array([vehicle.capacities for vehicle in vehicles], np.int64),
        routes=np.zeros((2, len(vehicles)), records.ROUTE),
        visits=np.zeros((2, len(vehicles), count + 2), records.VISIT),
        room=np.zeros((2, len(vehicles), len(layout.weights)), np.int64),
        rooms=np.zeros((len(vehicles), places, len(layout.weights), 3), np.int64),
        trips=np.zeros((len(vehicles), places), records.TRIP),
        pool=np.zeros(count, np.int64),
        keys=np.zeros(count),
        touched=np.zeros(len(vehicles), np.int64),
        listed=np.zeros(3 * len(vehicles) + count, np.int64),
        used=np.zeros(len(vehicles) + 1, np.int64),
        best=np.zeros((3, count), np.int64),
        control=new_control(records.CONTROL, random),
    )


def _owners(fleet: Fleet, numbers: list[int], layout: records.Layout) -> Array:
    vehicles = [fleet.vehicles[number] for number in numbers]
    owners = np.zeros(len(vehicles), records.VEHICLE)
    for field in vars(vehicles[0]).keys() - {"capacities"}:
        owners[field] = [getattr(vehicle, field) for vehicle in vehicles]
    is_first = [True, *(one != other for one, other in pairwise(vehicles))]
    firsts, kinds = np.flatnonzero([*is_first, True]), np.cumsum(is_first) - 1
    owners["kind"], owners["next_kind"] = firsts[kinds], firsts[kinds + 1]
    near = layout.costs[:, np.arange(len(layout.neighbours))[:, None], layout.neighbours]
    owners["rate"] = 1 + near.sum(axis=(1, 2), where=near < NEVER)[owners["profile"]]
    if fleet.frozen:
        owners["locked"] = [sum(x != RELOAD for x in fleet.frozen[number]) for number in numbers]
    return owners


def _stacked(tables: list[Whole]) -> Whole:
    return np.stack(tables) if len(tables) > 1 else tables[0][None]


def _transposed(legs: Whole) -> Whole:
    """The same array where it can be, to keep more of it in the processor's cache."""
    turned = legs.transpose(0, 2, 1)
    return legs if np.array_equal(legs, turned) else turned.copy()


def _neighbours(costs: Whole, costs_into: Whole, count: int) -> Array:
    """Ties are broken at random, or stops that nothing tells apart would all have the same."""
    random, step = np.random.default_rng(0), 1 + _CELLS_AT_ONCE // max(1, count)
    found, ties = (
        [np.zeros((0, min(_NEIGHBOURS, count)), np.int64)],
        random.integers(64, size=(step, count)),
    )
    for first in range(0, count, step):
        rows = slice(first, min(count, first + step))
        apart = np.minimum(costs[:, rows, :count], costs_into[:, rows, :count]).min(axis=0)
        apart = 64 * apart + ties[: len(apart)]
        np.fill_diagonal(apart[:, first:], -1)
        closest = np.argpartition(apart, min(_NEIGHBOURS, count) - 1)[:, :_NEIGHBOURS]
        found.append(
            np.take_along_axis(closest, np.argsort(np.take_along_axis(apart, closest, 1)), 1)
        )
    return np.concatenate(found)
