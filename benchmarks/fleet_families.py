"""Public instances of fleets with real rules: each as a spec, for PyVRP, and with its own judge.

The last four add a rule to a textbook instance. Its best known routes keep that rule, so their
value stands. PyVRP cannot state those four: it gets the textbook instance, and the same judge.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyvrp
import vrplib  # type: ignore[import-untyped]
from pyvrp.stop import MaxRuntime

from sequence_families import DISTANCE, RELOAD, Instance, Json, Lists, numbered_spec

FINE, QUICKER, HIRE = 100, 0.8, 10_000

_TICKS = 1000
_HAIR = 1e-6
_METRICS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "exact": (DISTANCE, lambda x: x),
    "whole": (f"round({DISTANCE})", lambda x: np.floor(x + 0.5)),
    "tenths": (f"floor(10 * {DISTANCE}) / 10", lambda x: np.floor(10 * x) / 10),
    "thousandths": (f"round(1000 * {DISTANCE}) / 1000", lambda x: np.floor(1000 * x + 0.5) / 1000),
}


class Fleet:
    peer = "PyVRP"

    def __init__(self, family: str, path: Path) -> None:
        self.family = family
        data = (
            _li_and_lim(path)
            if family == "shipments"
            else vrplib.read_instance(path, compute_edge_weights=False)
        )
        self.timed, self.longest = "time_window" in data, data.get("vehicles_max_duration")
        count, homes = len(data["node_coord"]), data.get("vehicles_depot", 1)
        self.depots = int(np.max(homes))
        columns = {
            **dict(zip("xy", data["node_coord"].T, strict=True)),
            **dict(
                zip(
                    ("opens", "closes"),
                    data.get("time_window", np.zeros((count, 2))).T,
                    strict=True,
                )
            ),
            "service": data.get("service_time", 0) * (np.arange(count) >= self.depots),
            **{key: data.get(key, 0) for key in ("demand", "prize", "release_time", "pickup")},
        }
        self.places = _rows(columns, count)
        self.stops = self.places[self.depots :]
        vans = data.get("vehicles") or math.ceil(1.2 * data["demand"].sum() / data["capacity"]) + 2
        hire, rate = (
            data.get("vehicles_fixed_cost", 0),
            data.get("vehicles_unit_distance_cost", 100),
        )
        self.vans = _rows(
            {
                "home": homes - 1,
                "capacity": data["capacity"],
                "hire": hire / 100,
                "rate": rate / 100,
            },
            vans,
        )
        metric = {"shipments": "exact", "mixed": "exact", "depots": "thousandths"}.get(family)
        self.travel, rounded = _METRICS[metric or ("tenths" if self.timed else "whole")]
        self.legs = rounded(np.hypot(*(data["node_coord"][:, None] - data["node_coord"]).T))
        self.rush_ends = self.places[0]["closes"] / 4
        if family in ("apart", "first"):
            self._mark(
                [
                    [x - 1 for x in stops]
                    for stops in vrplib.read_solution(path.with_suffix(".sol"))["routes"]
                ]
            )

    def _mark(self, best: Lists) -> None:
        """Every tenth stop shuns its nearest stranger; every other route has an urgent stop."""
        route_of = {stop: number for number, stops in enumerate(best) for stop in stops}
        urgent = {stops[:3][-1] for stops in best[::2]} if self.family == "first" else ()
        for number, stop in enumerate(self.stops):
            stop["urgent"], stop["shuns"] = number in urgent, None
            if self.family == "apart" and number % 10 == 0:
                strangers = (x for x in route_of if route_of[x] != route_of[number])
                stop["shuns"] = str(min(strangers, key=self.legs[number + 1, 1:].__getitem__))

    def spec(self) -> Json:
        family, clock = self.family, dict[str, Any](closed=True, travel=self.travel)
        groups = ["value.id", "entity.trip"] if family == "trips" else "value.id"
        load = (
            {"type": "running_sum"}
            if family == "shipments"
            else {"type": "group_sum", "groupBy": groups}
        )
        rules: list[Json] = [
            {"type": "travel", "expr": f"value.attrs.rate * {self.travel}"},
            {**load, "sumExpr": "entity.attrs.demand", "max": "value.attrs.capacity"},
        ]
        if any(van["hire"] for van in self.vans):
            rules.append({"type": "used_values", "amount": "value.attrs.hire"})
        if self.timed:
            closes = "null" if family == "late" else "entity.attrs.closes"
            clock |= {
                "duration": "entity.attrs.service",
                "windows": f"[[entity.attrs.opens, {closes}]]",
            }
            rules.append({"type": "require", "when": "value.end <= value.attrs.closes"})
        slower = f"if(a.index != null && a.end >= {self.rush_ends}, {QUICKER}, 1)"
        fields: dict[str, Json] = {
            "depots": {"latestStart": "value.attrs.closes"},
            "trips": {"reload": {"release": "entity.attrs.release_time"}},
            "rush": {"travel": f"{self.travel} * {slower}"},
        }
        clock |= fields.get(family, {})
        added: dict[str, Json] = {
            "shipments": {
                "type": "precedence",
                "pairFilter": "b.attrs.from == a.id",
                "sameValue": True,
            },
            "prizes": {"type": "unassigned", "level": "SOFT", "amount": "entity.attrs.prize"},
            "depots": {"type": "require", "when": f"value.end - value.start <= {self.longest}"},
            "apart": {
                "type": "pair_rule",
                "pairFilter": "a.attrs.shuns == b.id",
                "forbid": "a.value.id == b.value.id",
            },
            "first": {
                "type": "require",
                "filter": "entity.attrs.urgent",
                "when": "entity.index < 3",
            },
            "late": {
                "type": "objective",
                "expr": f"{FINE} * max(0, entity.start - entity.attrs.closes)",
            },
        }
        stops = [x | {"from": str(x["pickup"] - 1)} for x in self.stops]
        vans = [self.places[van["home"]] | van for van in self.vans]
        spec = numbered_spec(
            stops, vans, clock, [*rules, added[family]] if family in added else rules
        )
        return spec | {"allowUnassigned": family == "prizes"}

    def ask_peer(self, seconds: float, cores: int) -> Lists:
        """The best of one search on each core."""
        with ProcessPoolExecutor(cores) as pool:
            return min(pool.map(partial(self._by_pyvrp, seconds), range(cores)), key=self.cost)

    def _by_pyvrp(self, seconds: float, seed: int) -> Lists:
        kinds, depots = defaultdict(list), self.depots
        for number, van in enumerate(self.vans):
            kinds[tuple(van.values())].append(number)
        pairs = [(x["pickup"], node) for node, x in enumerate(self.places) if x["pickup"]]
        singles = [] if pairs else list(range(depots, len(self.places)))
        problem = pyvrp.ProblemData(
            locations=[pyvrp.Location(x["x"], x["y"]) for x in self.places],
            clients=list(map(self._client, singles)),
            depots=list(map(pyvrp.Depot, range(depots))),
            vehicle_types=[
                self._vehicle_type(self.vans[own[0]], len(own)) for own in kinds.values()
            ],
            distance_matrices=[np.rint(self.legs * _TICKS).astype(np.int64)],
            duration_matrices=[np.ceil(self.legs * _TICKS - _HAIR).astype(np.int64) * self.timed],
            shipments=[
                pyvrp.Shipment(
                    x,
                    y,
                    amount=[self.places[x]["demand"] * _TICKS],
                    **self._times(x, "pickup_"),
                    **self._times(y, "delivery_"),
                )
                for x, y in pairs
            ],
        )
        nodes = {
            "CLIENT": singles,
            "PICKUP": [x for x, _ in pairs],
            "DELIVERY": [y for _, y in pairs],
        }
        lists, spare = list[list[int]]([] for _ in self.vans), list(map(iter, kinds.values()))
        for route in pyvrp.solve(
            problem, MaxRuntime(seconds), seed, collect_stats=False
        ).best.routes():
            visits = [RELOAD if x.is_depot() else nodes[x.type.name][x.idx] - depots for x in route]
            lists[next(spare[route.vehicle_type()])] = visits[1:-1]
        return lists

    def _times(self, node: int, prefix: str = "") -> Json:
        keys = {"tw_early": "opens", "tw_late": "closes", "service_duration": "service"}
        return {
            prefix + x: round(self.places[node][y] * _TICKS) for x, y in keys.items() if self.timed
        }

    def _client(self, node: int) -> pyvrp.Client:
        stop = self.places[node]
        return pyvrp.Client(
            node,
            [stop["demand"] * _TICKS],
            release_time=stop["release_time"] * _TICKS,
            prize=stop["prize"] * _TICKS,
            required=self.family != "prizes",
            **self._times(node),
        )

    def _vehicle_type(self, van: Json, count: int) -> pyvrp.VehicleType:
        cents, more = 100 if self.family == "mixed" else 1, self._times(van["home"])
        more.pop("service_duration", None)
        more |= {"shift_duration": self.longest * _TICKS} if self.longest else {}
        return pyvrp.VehicleType(
            count,
            [van["capacity"] * _TICKS],
            van["home"],
            van["home"],
            fixed_cost=round(van["hire"] * cents * _TICKS),
            unit_distance_cost=round(van["rate"] * cents),
            reload_depots=[0] * (self.family == "trips"),
            **more,
        )

    def cost(self, lists: Lists) -> float:
        served = [x for stops in lists for x in stops if x != RELOAD]
        left = set(range(len(self.stops))) - set(served)
        if len(served) > len(set(served)) or (left and self.family != "prizes"):
            return math.inf
        days = (self._day(van, stops) for van, stops in zip(self.vans, lists, strict=True) if stops)
        return float(sum(days) + sum(self.stops[x]["prize"] for x in left))

    def _day(self, van: Json, stops: list[int]) -> float:
        clock, cost, home = 0.0, van["hire"], van["home"]
        for trip in (list(own) for is_stop, own in groupby(stops, RELOAD.__ne__) if is_stop):
            if not self._is_allowed(van, trip):
                return math.inf
            nodes = [home, *(x + self.depots for x in trip), home]
            clock = max(clock, *(self.stops[x]["release_time"] for x in trip))
            for a, b in pairwise(nodes):
                clock += self.places[a]["service"]
                is_quick = self.family == "rush" and a != home and clock >= self.rush_ends - _HAIR
                clock = max(
                    clock + self.legs[a, b] * (QUICKER if is_quick else 1), self.places[b]["opens"]
                )
                late = max(0, clock - self.places[b]["closes"]) * self.timed
                if late > _HAIR and (self.family != "late" or b == home):
                    return math.inf
                cost += van["rate"] * self.legs[a, b] + FINE * late * (self.family == "late")
        leaves = clock
        for b, a in pairwise(reversed(nodes)):
            leaves = min(
                leaves - self.legs[a, b] - self.places[a]["service"], self.places[a]["closes"]
            )
        return math.inf if self.longest and clock - leaves > self.longest + _HAIR else float(cost)

    def _is_allowed(self, van: Json, trip: list[int]) -> bool:
        stops = [self.stops[x] for x in trip]
        return np.cumsum([x["demand"] for x in stops]).max() <= van["capacity"] and not any(
            (stop["pickup"] and stop["pickup"] - 1 not in trip[:place])
            or (stop.get("urgent") and place >= 3)
            or (stop.get("shuns") and int(stop["shuns"]) in trip)
            for place, stop in enumerate(stops)
        )


def _li_and_lim(path: Path) -> Json:
    """Their ranking by vehicles first becomes a price for each."""
    (vans, capacity, _), rows = np.loadtxt(path, int, max_rows=1), np.loadtxt(path, int, skiprows=1)
    columns = {"node_coord": rows[:, 1:3], "demand": rows[:, 3], "time_window": rows[:, 4:6]}
    fleet = {"vehicles": int(vans), "capacity": capacity, "vehicles_fixed_cost": 100 * HIRE}
    return columns | fleet | {"service_time": rows[:, 6], "pickup": rows[:, 7]}


def _rows(columns: Json, count: int) -> list[Json]:
    cells = (np.broadcast_to(column, count).tolist() for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


FLEET_FAMILIES: dict[str, Callable[[Path], Instance]] = {
    name: partial(Fleet, name)
    for name in (
        "shipments",
        "mixed",
        "prizes",
        "depots",
        "trips",
        "apart",
        "first",
        "late",
        "rush",
    )
}
