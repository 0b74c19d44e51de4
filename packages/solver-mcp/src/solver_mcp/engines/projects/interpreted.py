"""Serial schedule generation in Python, judged by the checker: slow, but it needs no compiler."""

import random
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.projects.priorities import by_start, by_urgency
from solver_mcp.model import Model
from solver_mcp.model.project.calendars import FAR, rounded_up
from solver_mcp.model.project.network import Shared
from solver_mcp.model.project.windows import Windows

NAME = "interpreted search"

_MEMORY = 30
"""A move is accepted if it is no worse than the plan of this many moves ago."""
_MOST_VALUES_TRIED = 8


class _Plan(NamedTuple):
    order: list[int]
    values: list[int | None]
    """None is whichever ends first."""
    wishes: list[int]


def run(model: Model, search: SearchContext) -> None:
    generator, rng = _Generator(model), random.Random(search.seed)
    count = model.entities
    plan = _Plan(by_urgency(generator.windows), [None] * count, [-FAR] * count)
    if search.start:
        steps = np.array(search.start[count:])
        wishes = (steps * generator.network.step).tolist()
        plan = _Plan(by_start(generator.network, steps), list(search.start[:count]), wishes)
    search.report(Found(NAME, choice := generator.generate(plan)))
    best = current = tuple(search.penalties_of(choice))
    past = deque([current] * _MEMORY, _MEMORY)
    while search.seconds_left():
        tried = generator.neighbour(plan._replace(values=list(choice[:count])), choice, rng)
        penalties = tuple(search.penalties_of(found := generator.generate(tried)))
        if penalties <= current or penalties <= past[0]:
            plan, choice, current = tried, found, penalties
        past.append(current)
        if current < best:
            best = current
            search.report(Found(NAME, choice))


class _Profile:
    """A resource's load, from each time to the next. With changeovers, it only grows at its end."""

    def __init__(self, shared: Shared) -> None:
        self._shared, self._times, self._loads, self._family = shared, [-FAR, FAR], [0, 0], -1

    def first_room(self, start: int, end: int, demand: int, family: int) -> int:
        if self._shared.changeovers is not None and self._family >= 0:
            return max(start, self._times[-2] + int(self._shared.changeovers[self._family, family]))
        room = max(0, self._shared.resource.capacity - demand)
        last = bisect_left(self._times, end) - 1
        for index in range(last, bisect_right(self._times, start) - 2, -1):
            if self._loads[index] > room:
                return self._times[index + 1]
        return start

    def book(self, start: int, end: int, demand: int, family: int) -> None:
        for time in (start, end):
            if self._times[index := bisect_left(self._times, time)] != time:
                self._times.insert(index, time)
                self._loads.insert(index, self._loads[index - 1])
        for index in range(bisect_left(self._times, start), bisect_left(self._times, end)):
            self._loads[index] += demand
        self._family = family


class _Generator:
    """It leaves max gaps, and lags to an end, to the wishes."""

    def __init__(self, model: Model) -> None:
        self.windows = model.derived(Windows)
        self.network = network = self.windows.network
        self._options = [np.flatnonzero(row).tolist() for row in model.domains]
        self._hard = [each for each in network.resources if each.is_hard]
        self._uses = defaultdict(list)
        for number, (resource, *_) in enumerate(self._hard):
            families = 0 * resource.entity if resource.families is None else resource.families
            rows = np.column_stack([resource.entity, resource.value, resource.demand, families])
            for entity, value, *use in rows.tolist():
                self._uses[entity, value].append((number, *use))
        self._before = defaultdict(list)
        for source, from_end, target, *arc in network.arcs.tolist():
            self._before[target].append((source, from_end, *arc))

    def generate(self, plan: _Plan) -> list[int]:
        network, profiles = self.network, list(map(_Profile, self._hard))
        placed: dict[int, tuple[int, int, int]] = {}
        choice = [network.values] * network.entities + [
            network.project.first_step
        ] * network.entities
        for entity in plan.order:
            own, given = self._options[entity], plan.values[entity]
            values = [given] if given in own else sorted(own, key=lambda x: (x + entity) % len(own))
            tried = [x for x in values if x is not None and x < network.values][:_MOST_VALUES_TRIED]
            if fits := [self._fit(entity, x, plan.wishes[entity], placed, profiles) for x in tried]:
                placed[entity] = start, end, value = min(fits, key=lambda each: each[1])
                for number, *use in self._uses[entity, value]:
                    profiles[number].book(start, end, *use)
                choice[entity], choice[network.entities + entity] = value, -(-start // network.step)
        return choice

    def neighbour(self, plan: _Plan, choice: Sequence[int], rng: random.Random) -> _Plan:
        network, count, wishes = self.network, self.network.entities, list(plan.wishes)
        entity, other, starts = rng.randrange(count), rng.randrange(count), np.array(choice[count:])
        if (kind := rng.randrange(3)) == 0 and len(self._options[entity]) > 1:
            plan.values[entity] = rng.choice(self._options[entity])
        elif kind == 1 and not self.windows.is_regular:
            reach = (self.windows.horizon.last - network.first) // network.step
            shift = rng.choice((-1, 1)) * int(max(1, reach) ** rng.random())
            steps = rng.choice((starts[other], starts[entity] + shift, starts[entity] + shift))
            wishes[entity] = rng.choice((-FAR, *[int(steps) * network.step] * 3))
        else:
            starts[entity] = starts[other] + rng.choice((-1, 1))
        return _Plan(by_start(network, starts), plan.values, wishes)

    def _fit(
        self,
        entity: int,
        value: int,
        wish: int,
        placed: dict[int, tuple[int, int, int]],
        profiles: list[_Profile],
    ) -> tuple[int, int, int]:
        network = self.network
        start, work = int(network.release[entity, value]), int(network.duration[entity, value])
        if network.is_fixed[entity]:
            return start, start + work, value
        for source, from_end, to_end, gap, table, _ in self._before[entity]:
            if times := placed.get(source):
                least = gap if table < 0 else int(network.gaps[table][times[2], value])
                start = max(start, times[from_end] + least - to_end * work)
        start, calendar = max(start, wish), network.calendar[entity, value]
        while True:
            start, end = (start := rounded_up(start, network.step)), start + work
            if calendar >= 0:
                times_open, pauses = (
                    self.windows.open_times[calendar],
                    network.pauses[entity, value],
                )
                start, end = times_open.fit(start, work, network.step, pauses=bool(pauses))
            rooms = (
                profiles[x].first_room(start, end, *use) for x, *use in self._uses[entity, value]
            )
            if (room := max(rooms, default=start)) == start:
                return start, end, value
            start = room
