"""Public instances: each as a spec and as a textbook CP-SAT model, with a judge of its own."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, Protocol

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

Json = dict[str, Any]

SAME_VALUE = "a.value.id == b.value.id"
TORONTO_SLOTS = {
    "car-f-92": 32,
    "car-s-91": 35,
    "ear-f-83": 24,
    "hec-s-92": 18,
    "kfu-s-93": 20,
    "lse-f-91": 18,
    "sta-f-83": 13,
    "tre-s-92": 23,
    "uta-s-92": 35,
    "ute-s-92": 10,
    "yor-f-83": 21,
}


class Instance(Protocol):
    """Entities and values are numbered from 0, and their numbers are their ids."""

    def spec(self) -> Json: ...

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        """Fill the model, and give what `choice_of` reads: by default, each entity's value."""

    def choice_of(self, solution: Sequence[int]) -> Sequence[int]:
        return solution

    def cost(self, choice: Sequence[int]) -> float:
        """Infinite where a hard rule is broken."""


class Colouring(Instance):
    def __init__(self, path: Path) -> None:
        lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
        self.size = next(int(words[2]) for words in lines if words[0] == "p")
        ends = (sorted(int(x) - 1 for x in words[1:]) for words in lines if words[0] == "e")
        self.edges = sorted({(a, b) for a, b in ends})
        degrees = Counter(vertex for edge in self.edges for vertex in edge)
        self.colours = min(60, max(degrees.values()) + 1)

    def spec(self) -> Json:
        later: list[Json] = [{"later": []} for _ in range(self.size)]
        for a, b in self.edges:
            later[a]["later"].append(str(b))
        edge = {"type": "pair_rule", "pairFilter": "b.id in a.attrs.later", "forbid": SAME_VALUE}
        return numbered_spec(later, [{}] * self.colours, [edge, {"type": "used_values"}])

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        on, values = one_value_each(model, self.size, self.colours)
        used = _minimise_used(model, self.colours)
        for a, b in self.edges:
            for colour, is_used in enumerate(used):
                model.add_at_most_one(on[a][colour], on[b][colour], ~is_used)
        return values

    def cost(self, choice: Sequence[int]) -> float:
        return math.inf if any(choice[a] == choice[b] for a, b in self.edges) else len(set(choice))


class GeneralisedAssignment(Instance):
    def __init__(self, path: Path) -> None:
        agents, jobs, *numbers = map(int, path.read_text().split())
        rows = [numbers[row * jobs : (row + 1) * jobs] for row in range(2 * agents)]
        self.prices = list(zip(*rows[:agents], strict=True))
        self.needs = list(zip(*rows[agents:], strict=True))
        self.limits = numbers[2 * agents * jobs :][:agents]

    def spec(self) -> Json:
        jobs = [{"price": x, "need": y} for x, y in zip(self.prices, self.needs, strict=True)]
        rules = [
            _capacity("entity.attrs.need[value.attrs.number]", "value.attrs.limit"),
            {"type": "objective", "expr": "entity.attrs.price[value.attrs.number]"},
        ]
        return numbered_spec(jobs, [{"limit": limit} for limit in self.limits], rules)

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        on, values = one_value_each(model, len(self.needs), len(self.limits))
        for agent, limit in enumerate(self.limits):
            model.add(
                sum(x[agent] * y[agent] for x, y in zip(on, self.needs, strict=True)) <= limit
            )
        model.minimize(sum(map(LinearExpr.weighted_sum, on, self.prices)))
        return values

    def cost(self, choice: Sequence[int]) -> float:
        room = list(self.limits)
        for need, agent in zip(self.needs, choice, strict=True):
            room[agent] -= need[agent]
        total = sum(price[agent] for price, agent in zip(self.prices, choice, strict=True))
        return total if min(room) >= 0 else math.inf


class BinPacking(Instance):
    def __init__(self, path: Path) -> None:
        _, self.limit, *self.sizes = map(int, path.read_text().split())
        self.bins = math.ceil(1.3 * sum(self.sizes) / self.limit)

    def spec(self) -> Json:
        rules = [_capacity("entity.attrs.size", self.limit), {"type": "used_values"}]
        return numbered_spec([{"size": size} for size in self.sizes], [{}] * self.bins, rules)

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        on, values = one_value_each(model, len(self.sizes), self.bins)
        for box, is_used in enumerate(_minimise_used(model, self.bins)):
            load = LinearExpr.weighted_sum([row[box] for row in on], self.sizes)
            model.add(load <= self.limit * is_used)
        return values

    def cost(self, choice: Sequence[int]) -> float:
        loads: Counter[int] = Counter()
        for box, size in zip(choice, self.sizes, strict=True):
            loads[box] += size
        return len(loads) if max(loads.values()) <= self.limit else math.inf


class QuadraticAssignment(Instance):
    def __init__(self, path: Path) -> None:
        size, *numbers = map(int, path.read_text().split())
        rows = [numbers[row * size : (row + 1) * size] for row in range(2 * size)]
        self.size, self.flow, self.distance = size, rows[:size], rows[size:]
        self.flows = [(a, b) for a in range(size) for b in range(size) if self.flow[a][b]]

    def spec(self) -> Json:
        amount = " + ".join(
            f"{x}.attrs.flow[{y}.attrs.number] * {x}.value.attrs.to[{y}.value.attrs.number]"
            for x, y in ("ab", "ba")
        )
        rules = [
            {"type": "all_different", "expr": "value.id"},
            {"type": "pair_rule", "level": "SOFT", "amount": amount},
        ]
        return numbered_spec(
            [{"flow": x} for x in self.flow], [{"to": x} for x in self.distance], rules
        )

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        sites = [model.new_int_var(0, self.size - 1, "") for _ in range(self.size)]
        model.add_all_different(sites)
        flat = [each for row in self.distance for each in row]
        legs = [model.new_int_var(0, max(flat), "") for _ in self.flows]
        for (a, b), leg in zip(self.flows, legs, strict=True):
            index = model.new_int_var(0, len(flat) - 1, "")
            model.add(index == self.size * sites[a] + sites[b])
            model.add_element(index, flat, leg)
        model.minimize(LinearExpr.weighted_sum(legs, [self.flow[a][b] for a, b in self.flows]))
        return list(sites)

    def cost(self, choice: Sequence[int]) -> float:
        total = sum(self.flow[a][b] * self.distance[choice[a]][choice[b]] for a, b in self.flows)
        return total if len(set(choice)) == self.size else math.inf


class Examinations(Instance):
    """Carter's cost: 16, 8, 4, 2 or 1 for two exams of a student that are 1 to 5 slots apart."""

    def __init__(self, path: Path) -> None:
        lines = filter(None, map(str.split, path.read_text().splitlines()))
        students = [sorted(int(exam) - 1 for exam in line) for line in lines]
        self.students, self.slots = len(students), TORONTO_SLOTS[path.stem]
        self.size = 1 + max(exams[-1] for exams in students)
        self.shared = Counter(pair for exams in students for pair in combinations(exams, 2))
        self.closeness = [0, 16, 8, 4, 2, 1] + [0] * self.slots

    def spec(self) -> Json:
        exams: list[Json] = [{"shared": {}} for _ in range(self.size)]
        for (a, b), count in self.shared.items():
            exams[a]["shared"][str(b)] = count
        pair = {"type": "pair_rule", "pairFilter": "b.id in a.attrs.shared"}
        near = "tables.closeness[abs(a.value.attrs.number - b.value.attrs.number)]"
        spread = pair | {"level": "SOFT", "amount": f"a.attrs.shared[b.id] * {near}"}
        spec = numbered_spec(exams, [{}] * self.slots, [pair | {"forbid": SAME_VALUE}, spread])
        return spec | {"tables": {"closeness": self.closeness}}

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        slots = [model.new_int_var(0, self.slots - 1, "") for _ in range(self.size)]
        costs = [model.new_int_var(0, 16, "") for _ in self.shared]
        for (a, b), cost in zip(self.shared, costs, strict=True):
            apart = model.new_int_var(1, self.slots - 1, "")
            model.add_abs_equality(apart, slots[a] - slots[b])
            model.add_element(apart, self.closeness, cost)
        model.minimize(LinearExpr.weighted_sum(costs, list(self.shared.values())))
        return list(slots)

    def cost(self, choice: Sequence[int]) -> float:
        apart = [(abs(choice[a] - choice[b]), count) for (a, b), count in self.shared.items()]
        total = sum(count * self.closeness[slots] for slots, count in apart)
        return total / self.students if all(slots for slots, _ in apart) else math.inf


TEXTBOOK: dict[str, Callable[[Path], Instance]] = {
    "coloring": Colouring,
    "gap": GeneralisedAssignment,
    "binpacking": BinPacking,
    "qap": QuadraticAssignment,
    "exam": Examinations,
}


def numbered_spec(entities: Sequence[Json], values: Sequence[Json], rules: Sequence[Json]) -> Json:
    def numbered(rows: Sequence[Json]) -> list[Json]:
        return [{"id": str(x), "attrs": {"number": x, **row}} for x, row in enumerate(rows)]

    constraints = [{"id": str(number), **rule} for number, rule in enumerate(rules)]
    return {"entities": numbered(entities), "values": numbered(values), "constraints": constraints}


def _capacity(load: str, limit: str | int) -> Json:
    return {"type": "group_sum", "groupBy": "value.id", "sumExpr": load, "max": limit}


def one_value_each(
    model: CpModel, entities: int, values: int
) -> tuple[list[list[IntVar]], list[LinearExpr]]:
    on = [[model.new_bool_var("") for _ in range(values)] for _ in range(entities)]
    for row in on:
        model.add_exactly_one(row)
    return on, [LinearExpr.weighted_sum(row, list(range(values))) for row in on]


def _minimise_used(model: CpModel, values: int) -> list[IntVar]:
    used = [model.new_bool_var("") for _ in range(values)]
    for earlier, later in pairwise(used):
        model.add_implication(later, earlier)
    model.minimize(sum(used))
    return used
