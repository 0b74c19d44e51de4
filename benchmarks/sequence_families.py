"""Public routing and job shop instances: each as a spec, for its peer, and with its own judge."""

import math
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyvrp
import vrplib  # type: ignore[import-untyped]
from ortools.sat.python import cp_model
from pyvrp.stop import MaxRuntime

Json = dict[str, Any]
Lists = list[list[int]]

DISTANCE = "hypot(a.attrs.x - b.attrs.x, a.attrs.y - b.attrs.y)"
CP_SAT_WORKERS = 8
RELOAD = -1
"""Stands between two trips in a list."""


class Instance(Protocol):
    """Entities and values are numbered from 0, and their numbers are their ids."""

    peer: str

    def spec(self) -> Json: ...

    def ask_peer(self, seconds: float, cores: int) -> Lists:
        """Empty where it found nothing."""

    def cost(self, lists: Lists) -> float:
        """Infinite where a hard rule is broken."""


class Routes:
    """The depot is node 0. As in the best known values, legs with windows are cut to tenths."""

    peer = "PyVRP"

    def __init__(self, path: Path) -> None:
        layout = "solomon" if path.suffix == ".txt" else "vrplib"
        data = vrplib.read_instance(path, layout, compute_edge_weights=False)
        self.points = data["node_coord"]
        nodes = len(self.points)
        self.timed, self.capacity = "time_window" in data, data.get("capacity", 0)
        self.demands = data.get("demand", np.zeros(nodes, int))
        self.windows = data.get("time_window", np.zeros((nodes, 2), int))
        self.services = data.get("service_time", 0) * (np.arange(nodes) > 0)
        self.vehicles = data.get("vehicles", 1)
        if self.capacity and "vehicles" not in data:
            self.vehicles = math.ceil(1.2 * self.demands.sum() / self.capacity) + 2
        exact = np.hypot(*(self.points[:, None] - self.points).T)
        self.scale = 10 if self.timed else 1
        self.legs = (10 * exact if self.timed else exact + 0.5).astype(np.int64)

    def spec(self) -> Json:
        names = ("x", "y", "demand", "opens", "closes", "service")
        rows = np.column_stack([self.points, self.demands, self.windows, self.services]).tolist()
        depot, *stops = (dict(zip(names, row, strict=True)) for row in rows)
        clock: Json = {"closed": True, "travel": f"round({DISTANCE})"}
        rules: list[Json] = [{"type": "travel"}]
        if self.capacity:
            load = {"groupBy": "value.id", "sumExpr": "entity.attrs.demand", "max": self.capacity}
            rules.append({"type": "group_sum", **load})
        if self.timed:
            clock["travel"] = f"floor(10 * {DISTANCE}) / 10"
            clock |= {"duration": "entity.attrs.service", "earliest": "entity.attrs.opens"}
            limits = ("entity.start <= entity.attrs.closes", "value.end <= value.attrs.closes")
            rules += [{"type": "require", "when": limit} for limit in limits]
        return numbered_spec(stops, [depot] * self.vehicles, clock, rules)

    def ask_peer(self, seconds: float, cores: int) -> Lists:
        """The best of one search on each core."""
        with ProcessPoolExecutor(cores) as pool:
            return min(pool.map(partial(self._by_pyvrp, seconds), range(cores)), key=self.cost)

    def _by_pyvrp(self, seconds: float, seed: int) -> Lists:
        windows = [
            {"tw_early": opens, "tw_late": closes} if self.timed else {}
            for opens, closes in (self.scale * self.windows).tolist()
        ]
        services = (self.scale * self.services).tolist()
        problem = pyvrp.ProblemData(
            locations=[pyvrp.Location(x, y) for x, y in self.points],
            clients=[
                pyvrp.Client(x, [self.demands[x]], service_duration=services[x], **windows[x])
                for x in range(1, len(self.points))
            ],
            depots=[pyvrp.Depot(0)],
            vehicle_types=[pyvrp.VehicleType(self.vehicles, [self.capacity], **windows[0])],
            distance_matrices=[self.legs],
            duration_matrices=[self.legs * self.timed],
        )
        best = pyvrp.solve(problem, MaxRuntime(seconds), seed, collect_stats=False).best
        return [[visit.idx for visit in route if not visit.is_depot()] for route in best.routes()]

    def cost(self, lists: Lists) -> float:
        if not _is_each_once(lists, len(self.points) - 1) or len(lists) > self.vehicles:
            return math.inf
        return sum(self._length([0, *(x + 1 for x in stops), 0]) for stops in lists) / self.scale

    def _length(self, nodes: list[int]) -> float:
        clock = length = 0
        for a, b in pairwise(nodes):
            opens, closes = self.scale * self.windows[b]
            clock = max(clock + self.scale * self.services[a] + self.legs[a, b], opens)
            length += int(self.legs[a, b])
            if self.timed and clock > closes:
                return math.inf
        return length if self.demands[nodes].sum() <= self.capacity else math.inf


class JobShop:
    peer = "CP-SAT"

    def __init__(self, path: Path) -> None:
        lines = [x.split() for x in path.read_text().splitlines() if x.strip() and x[0] != "#"]
        self.width = int(lines[0][1])
        numbers = [int(word) for words in lines[1:] for word in words]
        self.machines, self.durations = numbers[::2], numbers[1::2]
        self.chains = [(x - 1, x) for x in range(len(self.machines)) if x % self.width]

    def spec(self) -> Json:
        steps = [
            {"job": x // self.width, "step": x % self.width, "on": str(machine), "takes": duration}
            for x, (machine, duration) in enumerate(zip(self.machines, self.durations, strict=True))
        ]
        follows = "a.attrs.job == b.attrs.job && b.attrs.step == a.attrs.step + 1"
        rules = [
            {"type": "require", "when": "entity.attrs.on == value.id"},
            {"type": "precedence", "pairFilter": follows},
            {"type": "makespan"},
        ]
        return numbered_spec(steps, [{}] * self.width, {"duration": "entity.attrs.takes"}, rules)

    def ask_peer(self, seconds: float, cores: int) -> Lists:
        model, solver, horizon = cp_model.CpModel(), cp_model.CpSolver(), sum(self.durations)
        starts = [model.new_int_var(0, horizon, "") for _ in self.durations]
        ends = [start + duration for start, duration in zip(starts, self.durations, strict=True)]
        lists = [[x for x, on in enumerate(self.machines) if on == m] for m in range(self.width)]
        for steps in lists:
            model.add_no_overlap(
                model.new_fixed_size_interval_var(starts[x], self.durations[x], "") for x in steps
            )
        for before, after in self.chains:
            model.add(ends[before] <= starts[after])
        makespan = model.new_int_var(0, horizon, "")
        model.add_max_equality(makespan, ends[self.width - 1 :: self.width])
        model.minimize(makespan)
        solver.parameters.max_time_in_seconds = seconds
        solver.parameters.num_workers = max(cores, CP_SAT_WORKERS)
        if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return []
        spans = [(solver.value(x), solver.value(y)) for x, y in zip(starts, ends, strict=True)]
        return [sorted(steps, key=spans.__getitem__) for steps in lists]

    def cost(self, lists: Lists) -> float:
        strays = [x for on, steps in enumerate(lists) for x in steps if self.machines[x] != on]
        if strays or not _is_each_once(lists, len(self.machines)):
            return math.inf
        waits: dict[int, list[int]] = {x: [] for x in range(len(self.machines))}
        for before, after in [*self.chains, *(pair for x in lists for pair in pairwise(x))]:
            waits[after].append(before)
        ends: dict[int, int] = {}
        try:
            for step in TopologicalSorter(waits).static_order():
                ends[step] = (
                    max(map(ends.__getitem__, waits[step]), default=0) + self.durations[step]
                )
        except CycleError:
            return math.inf
        return max(ends.values())


def _is_each_once(lists: Lists, count: int) -> bool:
    return sorted(x for each in lists for x in each) == list(range(count))


def numbered_spec(entities: list[Json], values: list[Json], clock: Json, rules: list[Json]) -> Json:
    return {
        "archetype": "SEQUENCE",
        "entities": [{"id": str(x), "attrs": attrs} for x, attrs in enumerate(entities)],
        "values": [{"id": str(x), "attrs": attrs} for x, attrs in enumerate(values)],
        "sequence": clock,
        "constraints": [{"id": f"rule{x}", **rule} for x, rule in enumerate(rules)],
    }


FAMILIES: dict[str, Callable[[Path], Instance]] = {
    "tsp": Routes,
    "cvrp": Routes,
    "vrptw": Routes,
    "jobshop": JobShop,
}
