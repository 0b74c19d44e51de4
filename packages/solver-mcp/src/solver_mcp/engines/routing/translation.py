"""A fleet in PyVRP's terms, and routes both ways."""

from typing import Any

import numpy as np
import pyvrp
from pyvrp import Activity, ActivityType

from solver_mcp.engines.routing.layout import is_timed
from solver_mcp.model.structures import NEVER, RELOAD, Fleet, Lists, Vehicle, Whole

_MOST_LEGS = 20_000_000


def is_hopeless(fleet: Fleet) -> bool:
    unreachable = fleet.earliest > fleet.latest
    unreachable[fleet.shipments] = unreachable[fleet.shipments].any(axis=1, keepdims=True)
    is_idle = all(vehicle.start > vehicle.latest_end for vehicle in fleet.vehicles)
    return bool(is_idle or unreachable.all() or fleet.prizes[unreachable].sum() >= NEVER)


def fits_in_memory(fleet: Fleet) -> bool:
    return (
        len({(x.profile, x.column) for x in fleet.vehicles}) * fleet.profiles[0].costs.size
        <= _MOST_LEGS
    )


class Translation:
    """Each node is a location. Service is part of the legs' times, and tolls of their costs.

    PyVRP has no fines, so it keeps each stop's `due`.
    """

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, count = fleet, len(fleet.prizes)
        self._kinds: dict[Vehicle, list[int]] = {}
        for number, vehicle in enumerate(fleet.vehicles):
            if vehicle.start <= vehicle.latest_end:
                self._kinds.setdefault(vehicle, []).append(number)
        unreachable = fleet.earliest > fleet.latest
        unreachable[fleet.shipments] = unreachable[fleet.shipments].any(axis=1, keepdims=True)
        self._pairs = fleet.shipments[~unreachable[fleet.shipments[:, 0]]].tolist()
        self._singles = np.setdiff1d(np.flatnonzero(~unreachable), fleet.shipments).tolist()
        self._forgone = int(fleet.prizes[unreachable].sum())
        self._stops = {
            ActivityType.CLIENT: self._singles,
            ActivityType.PICKUP: [first for first, _ in self._pairs],
            ActivityType.DELIVERY: [second for _, second in self._pairs],
        }
        self._profiles = {
            key: x for x, key in enumerate({(x.profile, x.column) for x in self._kinds})
        }
        self._costs = [self._tolled(*key) for key in self._profiles]
        self._yards = {
            key: x
            for x, key in enumerate(
                {(x.first_node, x.reload_time) for x in self._kinds if x.most_trips > 1}
            )
        }
        """The depots at which vehicles reload come after the others."""
        self._latest = (
            np.clip(fleet.fines.due, fleet.earliest, fleet.latest) if fleet.fines else fleet.latest
        )
        longest = 2 * max(int(x.max(where=x < NEVER, initial=0)) for x in self._costs)
        fixed = sum(vehicle.fixed_cost + longest for vehicle in fleet.vehicles)
        prizes = int(fleet.prizes.sum(where=fleet.prizes < NEVER))
        self.ceiling = min(NEVER, count * longest + fixed + prizes + 1)
        """More than any feasible routes cost, and so the cost of a forbidden leg."""

    def problem(self) -> pyvrp.ProblemData:
        fleet, timed = self._fleet, is_timed(self._fleet)
        count, nodes = len(fleet.prizes), len(fleet.profiles[0].costs)
        return pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0)] * nodes,
            clients=list(map(self._client, self._singles)),
            depots=[
                *map(pyvrp.Depot, range(count, nodes)),
                *(pyvrp.Depot(x, service_duration=y * timed) for x, y in self._yards),
            ],
            vehicle_types=list(map(self._vehicle_type, self._kinds)),
            distance_matrices=[self._legs(each, self.ceiling) for each in self._costs],
            duration_matrices=[
                self._legs(fleet.profiles[x].times * timed, 0) for x, _ in self._profiles
            ],
            shipments=[self._shipment(*pair) for pair in self._pairs],
        )

    def cost(self, solution: pyvrp.Solution) -> int:
        """NEVER unless it is feasible."""
        cost = solution.distance() + solution.fixed_vehicle_cost() + solution.uncollected_prizes()
        return cost + self._forgone if solution.is_feasible() and cost < self.ceiling else NEVER

    def lists(self, solution: pyvrp.Solution) -> Lists:
        lists: Lists = [[] for _ in self._fleet.vehicles]
        spare = list(map(iter, self._kinds.values()))
        for route in solution.routes():
            visits = [RELOAD if x.is_depot() else self._stops[x.type][x.idx] for x in route]
            lists[next(spare[route.vehicle_type()])] = visits[1:-1]
        return lists

    def solution(self, problem: pyvrp.ProblemData, lists: Lists) -> pyvrp.Solution:
        activities = {
            stop: Activity(kind, index)
            for kind, stops in self._stops.items()
            for index, stop in enumerate(stops)
        }
        routes = []
        for kind, (vehicle, numbers) in enumerate(self._kinds.items()):
            for yard in self._yards_of(vehicle):
                activities[RELOAD] = Activity(ActivityType.DEPOT, yard)
            for stops in filter(None, map(lists.__getitem__, numbers)):
                routes.append(pyvrp.Route(problem, [activities[stop] for stop in stops], kind))
        return pyvrp.Solution(problem, routes)

    def _tolled(self, profile: int, column: int) -> Whole:
        costs, tolls = self._fleet.profiles[profile].costs, self._fleet.tolls
        return (
            costs
            if tolls is None
            else costs + np.pad(tolls[:, column], (0, len(costs) - len(tolls)))
        )

    def _yards_of(self, vehicle: Vehicle) -> list[int]:
        first = len(self._costs[0]) - len(self._fleet.prizes)
        return (
            [first + self._yards[vehicle.first_node, vehicle.reload_time]]
            if vehicle.most_trips > 1
            else []
        )

    def _legs(self, legs: Whole, forbidden: int) -> Any:
        count, legs = len(self._fleet.prizes), np.where(legs < NEVER, legs, forbidden)
        legs[count:, count:] = 0
        np.fill_diagonal(legs, 0)
        return legs

    def _client(self, stop: int) -> pyvrp.Client:
        fleet = self._fleet
        required = bool(fleet.prizes[stop] >= NEVER)
        return pyvrp.Client(
            stop,
            delivery=fleet.deliveries[stop].tolist(),
            pickup=fleet.pickups[stop].tolist(),
            tw_early=fleet.earliest[stop],
            tw_late=_limit(self._latest[stop]),
            release_time=0
            if fleet.releases is None
            else min(fleet.releases[stop], self._latest[stop]),
            prize=0 if required else fleet.prizes[stop],
            required=required,
        )

    def _shipment(self, first: int, second: int) -> pyvrp.Shipment:
        fleet = self._fleet
        prize = int(fleet.prizes[first] + fleet.prizes[second])
        return pyvrp.Shipment(
            first,
            second,
            pickup_tw_early=fleet.earliest[first],
            pickup_tw_late=_limit(self._latest[first]),
            delivery_tw_early=fleet.earliest[second],
            delivery_tw_late=_limit(self._latest[second]),
            amount=fleet.pickups[first].tolist(),
            prize=prize if prize < NEVER else 0,
            required=prize >= NEVER,
        )

    def _vehicle_type(self, vehicle: Vehicle) -> pyvrp.VehicleType:
        count = len(self._fleet.prizes)
        return pyvrp.VehicleType(
            len(self._kinds[vehicle]),
            capacity=list(vehicle.capacities),
            start_depot=vehicle.first_node - count,
            end_depot=vehicle.last_node - count,
            fixed_cost=vehicle.fixed_cost,
            tw_early=vehicle.start,
            tw_late=_limit(vehicle.latest_end),
            start_late=min(max(vehicle.start, vehicle.latest_start), vehicle.latest_end),
            shift_duration=_limit(vehicle.longest),
            profile=self._profiles[vehicle.profile, vehicle.column],
            reload_depots=self._yards_of(vehicle),
            max_reloads=vehicle.most_trips - 1,
        )


def _limit(latest: int) -> int:
    """PyVRP skips all reckoning of time where every limit is its own infinity."""
    return latest if latest < NEVER else np.iinfo(np.int64).max
