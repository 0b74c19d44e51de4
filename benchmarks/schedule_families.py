"""Projects, shops and a factory: each as a spec, as a CP-SAT model, and with its own judge."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ortools.sat.python import cp_model

Json = dict[str, Any]
Plan = list[tuple[int, int]]
"""Each task's value and start. Empty where nothing was found."""

CP_SAT_WORKERS = 8


class Mode(NamedTuple):
    duration: int
    uses: dict[int, int]
    """By resource."""
    spends: tuple[int, ...] = ()


@dataclass
class Project:
    """Each task takes one of its modes, for the least makespan. Modes are the spec's values."""

    modes: list[dict[int, Mode]]
    capacities: list[int]
    precedences: list[tuple[int, int]] = field(default_factory=list)
    budgets: list[int] = field(default_factory=list)

    def spec(self) -> Json:
        entities: list[Json] = [
            {
                "time": {x: mode.duration for x, mode in own.items()},
                "use": {x: mode.uses for x, mode in own.items()},
                "spend": {x: mode.spends for x, mode in own.items()},
                "then": [],
            }
            for own in self.modes
        ]
        for before, after in self.precedences:
            entities[before]["then"].append(str(after))
        spent = "if(entity.attrs.spend[value.id] == null, 0, entity.attrs.spend[value.id][{}])"
        rules: list[Json] = [
            {"type": "cumulative", "demand": f"entity.attrs.use[value.id][{x}]", "max": most}
            for x, most in enumerate(self.capacities)
        ]
        rules += [
            {"type": "group_sum", "groupBy": "'all'", "sumExpr": spent.format(x), "max": most}
            for x, most in enumerate(self.budgets)
        ]
        if self.precedences:
            rules.append({"type": "precedence", "pairFilter": "b.id in a.attrs.then"})
        values: list[Json] = [{}] * (1 + max(map(max, self.modes)))
        schedule = {"duration": "entity.attrs.time[value.id]"}
        return _spec(entities, values, schedule, [*rules, {"type": "makespan"}])

    def ask_peer(self, seconds: float, cores: int) -> Plan:
        peer = _Intervals(self, sum(max(x.duration for x in own.values()) for own in self.modes))
        makespan = peer.model.new_int_var(0, peer.horizon, "")
        peer.model.add_max_equality(makespan, peer.ends)
        return peer.solve(makespan, seconds, cores)

    def cost(self, plan: Plan) -> float:
        """Infinite where a hard rule is broken."""
        return max(self.ends(plan)) if self.admits(plan) else math.inf

    def ends(self, plan: Plan) -> list[int]:
        return [start + own[x].duration for own, (x, start) in zip(self.modes, plan, strict=True)]

    def admits(self, plan: Plan) -> bool:
        if not plan or any(
            x not in own or y < 0 for own, (x, y) in zip(self.modes, plan, strict=True)
        ):
            return False
        chosen, ends = (
            [own[x] for own, (x, _) in zip(self.modes, plan, strict=True)],
            self.ends(plan),
        )
        for moment in {start for _, start in plan}:
            loads = [0] * len(self.capacities)
            for mode, (_, start), end in zip(chosen, plan, ends, strict=True):
                for resource, demand in mode.uses.items() if start <= moment < end else ():
                    loads[resource] += demand
            if any(load > most for load, most in zip(loads, self.capacities, strict=True)):
                return False
        in_order = all(ends[before] <= plan[after][1] for before, after in self.precedences)
        spent = (sum(mode.spends[x] for mode in chosen) for x in range(len(self.budgets)))
        return in_order and all(x <= most for x, most in zip(spent, self.budgets, strict=True))


class _Intervals:
    """The textbook model: an optional interval for each mode."""

    def __init__(self, project: Project, horizon: int) -> None:
        self.model, self.horizon = model, _ = cp_model.CpModel(), horizon
        self.starts, self.ends = (
            [model.new_int_var(0, horizon, "") for _ in project.modes] for _ in "se"
        )
        self.on = [{x: model.new_bool_var("") for x in own} for own in project.modes]
        self.using: list[list[tuple[Any, int]]] = [[] for _ in project.capacities]
        for own, on, start, end in zip(project.modes, self.on, self.starts, self.ends, strict=True):
            model.add_exactly_one(on.values())
            model.add(end == start + sum(mode.duration * on[x] for x, mode in own.items()))
            for x, mode in own.items():
                interval = model.new_optional_fixed_size_interval_var(
                    start, mode.duration, on[x], ""
                )
                for resource, demand in mode.uses.items():
                    self.using[resource].append((interval, demand))
        for before, after in project.precedences:
            model.add(self.ends[before] <= self.starts[after])
        for uses, most in zip(self.using, project.capacities, strict=True):
            model.add_cumulative([x for x, _ in uses], [x for _, x in uses], most)
        for index, most in enumerate(project.budgets):
            rows = zip(project.modes, self.on, strict=True)
            model.add(
                sum(y.spends[index] * on[x] for own, on in rows for x, y in own.items()) <= most
            )

    def solve(self, cost: Any, seconds: float, cores: int) -> Plan:
        self.model.minimize(cost)
        solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds = seconds
        solver.parameters.num_workers = max(cores, CP_SAT_WORKERS)
        if solver.solve(self.model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return []
        values = (next(x for x, literal in on.items() if solver.value(literal)) for on in self.on)
        return list(zip(values, map(solver.value, self.starts), strict=True))


class Factory:
    """40 orders on 8 machines, with changeovers, maintenance, 3 operators and due times."""

    MACHINES, ORDERS, FAMILIES, OPERATORS = 8, 40, 4, 3

    def __init__(self, seed: int) -> None:
        rng, orders, families = random.Random(seed), range(self.ORDERS), range(self.FAMILIES)
        self.is_attended = [rng.random() < 0.6 for _ in orders]
        modes = []
        for is_attended in self.is_attended:
            hours, crew = rng.randint(3, 10), {self.MACHINES: 1} if is_attended else {}
            machines = sorted(rng.sample(range(self.MACHINES), rng.randint(2, 4)))
            modes.append({x: Mode(hours + rng.randint(0, 2), {x: 1} | crew) for x in machines})
        self.project = Project(modes, [1] * self.MACHINES + [self.OPERATORS])
        self.families = [rng.choice(families) for _ in orders]
        self.changeovers = [[(x != y) * rng.randint(1, 4) for y in families] for x in families]
        self.services = [[x := rng.randint(8, 44), x + 6] for _ in range(self.MACHINES)]
        self.due = [rng.randint(16, 52) for _ in orders]
        self.fines = [(rng.randint(1, 3), rng.randint(4, 12)) for _ in orders]

    def spec(self) -> Json:
        names = ("modes", "attended", "family", "due", "fines")
        times = [{x: mode.duration for x, mode in own.items()} for own in self.project.modes]
        rows = zip(times, self.is_attended, self.families, self.due, self.fines, strict=True)
        late = "(entity.end - entity.attrs.due)"
        rules: list[Json] = [
            {
                "type": "no_overlap",
                "changeover": f"{self.changeovers}[a.attrs.family][b.attrs.family]",
            },
            {"type": "cumulative", "filter": "entity.attrs.attended", "max": self.OPERATORS},
            {"type": "objective", "expr": f"entity.attrs.fines[0] * max(0, -{late})"},
            {"type": "objective", "expr": f"entity.attrs.fines[1] * max(0, {late})"},
        ]
        schedule = {"duration": "entity.attrs.modes[value.id]", "closed": "value.attrs.service"}
        entities = [dict(zip(names, row, strict=True)) for row in rows]
        return _spec(entities, [{"service": [each]} for each in self.services], schedule, rules)

    def ask_peer(self, seconds: float, cores: int) -> Plan:
        """No order is shorter than a changeover's detour, so pairs need no circuit."""
        peer = _Intervals(self.project, 150)
        model, starts, ends = peer.model, peer.starts, peer.ends
        for machine, (begins, over) in enumerate(self.services):
            service = model.new_fixed_size_interval_var(begins, over - begins, "")
            model.add_no_overlap([service, *(interval for interval, _ in peer.using[machine])])
            for a, b in combinations((x for x, on in enumerate(peer.on) if machine in on), 2):
                first, both = model.new_bool_var(""), (peer.on[a][machine], peer.on[b][machine])
                model.add(ends[a] + self._change(a, b) <= starts[b]).only_enforce_if(first, *both)
                model.add(ends[b] + self._change(b, a) <= starts[a]).only_enforce_if(~first, *both)
        costs = [model.new_int_var(0, 12 * peer.horizon, "") for _ in ends]
        for cost, end, due, (early, late) in zip(costs, ends, self.due, self.fines, strict=True):
            model.add_max_equality(cost, [early * (due - end), late * (end - due)])
        return peer.solve(sum(costs), seconds, cores)

    def cost(self, plan: Plan) -> float:
        if not self.project.admits(plan):
            return math.inf
        ends = self.project.ends(plan)
        for machine, (begins, over) in enumerate(self.services):
            own = sorted(
                (x for x, (on, _) in enumerate(plan) if on == machine), key=ends.__getitem__
            )
            is_rushed = any(ends[a] + self._change(a, b) > plan[b][1] for a, b in pairwise(own))
            if is_rushed or any(plan[x][1] < over and begins < ends[x] for x in own):
                return math.inf
        rows = zip(ends, self.due, self.fines, strict=True)
        return sum(max(early * (due - end), late * (end - due)) for end, due, (early, late) in rows)

    def _change(self, before: int, after: int) -> int:
        return self.changeovers[self.families[before]][self.families[after]]


def read_flexible(path: Path) -> Project:
    head, *jobs = path.read_text().strip().splitlines()
    project = Project([], [1] * int(head.split()[1]))
    for words in (_numbers(job) for job in jobs if job.strip()):
        for step in range(next(words)):
            pairs = [(next(words) - 1, next(words)) for _ in range(next(words))]
            project.precedences += [(len(project.modes) - 1, len(project.modes))] * bool(step)
            project.modes.append({x: Mode(duration, {x: 1}) for x, duration in pairs})
    return project


def read_patterson(path: Path) -> Project:
    words = _numbers(path.read_text())
    tasks, kinds = next(words), next(words)
    project = Project([], [next(words) for _ in range(kinds)])
    for task in range(tasks):
        project.modes.append({0: Mode(next(words), {x: next(words) for x in range(kinds)})})
        project.precedences += [(task, next(words) - 1) for _ in range(next(words))]
    return project


def read_mmlib(path: Path) -> Project:
    """With two renewable resources, and two that are used up."""

    def table(title: str) -> list[list[int]]:
        lines = path.read_text().partition(title)[2].partition("***")[0].splitlines()
        return [list(_numbers(line)) for line in lines if line.strip()[:1].isdigit()]

    limits, links = table("RESOURCE AVAILABILITIES")[0], table("PRECEDENCE RELATIONS")
    project = Project([], limits[:2], [(x[0] - 1, y - 1) for x in links for y in x[3:]], limits[2:])
    for *_, number, duration, one, other, first, second in table("REQUESTS/DURATIONS"):
        project.modes += [{}] * (number == 1)
        project.modes[-1][number - 1] = Mode(duration, {0: one, 1: other}, (first, second))
    return project


def read_open_shop(path: Path) -> Project:
    jobs, machines, *times = _numbers(path.read_text())
    modes = [{0: Mode(y, {x // machines: 1, jobs + x % machines: 1})} for x, y in enumerate(times)]
    return Project(modes, [1] * (jobs + machines))


def random_project(tasks: int, seed: int = 0) -> Project:
    """With durations of up to a day in minutes, and four crews."""
    rng = random.Random(seed)
    modes = [
        {0: Mode(rng.randint(30, 1440), {x: rng.randint(1, 9) for x in rng.sample(range(4), 2)})}
        for _ in range(tasks)
    ]
    pairs = {(max(0, x - rng.randint(1, 150)), x) for x in range(1, tasks) for _ in range(2)}
    return Project(modes, [30] * 4, sorted(pairs))


def _numbers(text: str) -> Iterator[int]:
    return map(int, text.split())


def _spec(entities: list[Json], values: list[Json], schedule: Json, rules: list[Json]) -> Json:
    return {
        "archetype": "SCHEDULE",
        "entities": [{"id": str(x), "attrs": attrs} for x, attrs in enumerate(entities)],
        "values": [{"id": str(x), "attrs": attrs} for x, attrs in enumerate(values)],
        "schedule": schedule,
        "constraints": [{"id": f"rule{x}", **rule} for x, rule in enumerate(rules)],
    }


READERS: dict[str, Callable[[Path], Project]] = {
    "flexible": read_flexible,
    "project": read_patterson,
    "modes": read_mmlib,
    "openshop": read_open_shop,
}
GENERATED: dict[str, dict[str, Callable[[], Project | Factory]]] = {
    "factory": {f"factory-{x}": partial(Factory, x) for x in range(5)},
    "large": {"random-1000": partial(random_project, 1000)},
}
