"""A fleet in PyVRP's terms, and routes both ways."""

from typing import Any

import numpy as np
import pyvrp
from pyvrp import Activity, ActivityType

from solver_mcp.engines.routing.layout import is_timed
from solver_mcp.model.structures import NEVER, Fleet, Lists, Vehicle, Whole


class Translation:
    """Each node is a location. Service is part of the legs' times."""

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
        longest = max(int(x.costs.max(where=x.costs < NEVER, initial=0)) for x in fleet.profiles)
        fixed = sum(vehicle.fixed_cost + longest for vehicle in fleet.vehicles)
        prizes = int(fleet.prizes.sum(where=fleet.prizes < NEVER))
        self.ceiling = min(NEVER, count * longest + fixed + prizes + 1)
        """More than any feasible routes cost, and so the cost of a forbidden leg."""

    def is_hopeless(self) -> bool:
        return self._forgone >= NEVER or not self._kinds or not (self._singles or self._pairs)

    def problem(self) -> pyvrp.ProblemData:
        fleet, timed = self._fleet, is_timed(self._fleet)
        count, nodes = len(fleet.prizes), len(fleet.profiles[0].costs)
        return pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0)] * nodes,
            clients=list(map(self._client, self._singles)),
            depots=list(map(pyvrp.Depot, range(count, nodes))),
            vehicle_types=list(map(self._vehicle_type, self._kinds)),
            distance_matrices=[self._legs(each.costs, self.ceiling) for each in fleet.profiles],
            duration_matrices=[self._legs(each.times * timed, 0) for each in fleet.profiles],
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
            visits = (visit for visit in route if not visit.is_depot())
            lists[next(spare[route.vehicle_type()])] = [self._stops[x.type][x.idx] for x in visits]
        return lists

    def solution(self, problem: pyvrp.ProblemData, lists: Lists) -> pyvrp.Solution:
        activities = {
            stop: Activity(kind, index)
            for kind, stops in self._stops.items()
            for index, stop in enumerate(stops)
        }
        routes = [
            pyvrp.Route(problem, [activities[stop] for stop in lists[number]], kind)
            for kind, numbers in enumerate(self._kinds.values())
            for number in numbers
            if lists[number]
        ]
        return pyvrp.Solution(problem, routes)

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
            tw_late=_limit(fleet.latest[stop]),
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
            pickup_tw_late=_limit(fleet.latest[first]),
            delivery_tw_early=fleet.earliest[second],
            delivery_tw_late=_limit(fleet.latest[second]),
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
            profile=vehicle.profile,
        )


def _limit(latest: int) -> int:
    """PyVRP skips all reckoning of time where every limit is its own infinity."""
    return latest if latest < NEVER else np.iinfo(np.int64).max
