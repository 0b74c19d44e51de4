"""Capacities and changeovers as constraints, and the excess of a load as a cost."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
from ortools.sat.python.cp_model import Domain, LinearExpr

from solver_mcp.engines.cpsat.order.arithmetic import NOTHING, Quantity, fixed, total, truth
from solver_mcp.engines.cpsat.project.intervals import Intervals
from solver_mcp.model import Integers
from solver_mcp.model.project.network import FORBIDDEN, Shared

_MOST_FAMILIES = 200


class _Member(NamedTuple):
    entity: int
    values: list[int]
    demand: int
    family: int


def keep_within(shared: Shared, intervals: Intervals) -> None:
    cp, members, capacity = intervals.cp, _members(shared, intervals), shared.resource.capacity
    for entity, values, *_ in (each for each in members if each.demand > capacity):
        cp.add_bool_or(_negated(intervals.on_any(entity, values)))
    if not shared.is_unary:
        used, demands = zip(*_demands(members, intervals), strict=True) if members else ((), ())
        cp.add_cumulative(used, demands, capacity)
        return
    cp.add_no_overlap(intervals.interval(x.entity, x.values) for x in members)
    if (times := shared.changeovers) is not None:
        lengths = intervals.network.duration[shared.resource.entity, shared.resource.value]
        is_direct = _no_detour_gains(times, int(lengths.min()))
        (_by_pairs if is_direct else _by_circuit)(members, times, intervals)


def excess_of(shared: Shared, intervals: Intervals) -> Quantity:
    """Over time: each start and end changes the excess, and counts its time that many times."""
    arithmetic, capacity = intervals.arithmetic, fixed(shared.resource.capacity)
    events = []
    for entity, values, demand, _ in _members(shared, intervals):
        present = intervals.on_any(entity, values)
        load = fixed(demand) if present is True else truth(present).times(demand)
        events += [(intervals.starts[entity], load), (intervals.ends[entity], -load)]
    earlier: list[list[Quantity]] = [[] for _ in events]
    for one, other in combinations(range(len(events)), 2):
        intervals.assignment.keep_time()
        is_later = arithmetic.less(events[other][0], events[one][0])
        earlier[one].append(arithmetic.choose(is_later, events[other][1]))
        earlier[other].append(arithmetic.choose(~is_later, events[one][1]))
    parts, origin = [], min((time.low for time, _ in events), default=0)
    for (time, change), own in zip(events, earlier, strict=True):
        before = total(own) - capacity
        old, new = (arithmetic.greatest([load, NOTHING]) for load in (before, before + change))
        factors = [time - fixed(origin, time.denominator), old - new]
        parts.append(arithmetic.product(*(_named(each, intervals) for each in factors)))
    return arithmetic.greatest([total(parts), NOTHING])


def _named(quantity: Quantity, intervals: Intervals) -> Quantity:
    intervals.arithmetic.equate(name := intervals.arithmetic.within(quantity), quantity)
    return name


def _members(shared: Shared, intervals: Intervals) -> list[_Member]:
    """The values on which an entity is the same to the resource are one member."""
    resource, values = shared.resource, defaultdict(list)
    families = 0 * resource.entity if resource.families is None else resource.families
    rows = np.column_stack([resource.entity, resource.value, resource.demand, families])
    for entity, value, demand, family in rows.tolist():
        if entity in intervals.tasks and intervals.tasks[entity].lengths.get(value):
            values[entity, demand, family].append(value)
    return [_Member(key[0], own, *key[1:]) for key, own in values.items()]


def _demands(members: list[_Member], intervals: Intervals) -> Iterator[tuple[Any, Any]]:
    """One interval for an entity, whatever its mode, lets its least demand count at once."""
    by_entity = defaultdict(list)
    for member in members:
        by_entity[member.entity].append(member)
    for entity, own in by_entity.items():
        demand: Any = own[0].demand
        if len(own) > 1:
            sizes = [each.demand for each in own]
            demand = intervals.cp.new_int_var_from_domain(Domain.from_values(sizes), "")
            chosen = [intervals.on_any(entity, each.values) for each in own]
            extras = LinearExpr.weighted_sum(chosen, [size - min(sizes) for size in sizes])
            intervals.cp.add(demand == min(sizes) + extras)
        yield intervals.interval(entity, sorted(x for each in own for x in each.values)), demand


def _no_detour_gains(times: Integers, shortest: int) -> bool:
    """If so, a changeover that holds between neighbours holds between any two."""
    if (times == FORBIDDEN).any() or (times.max() > shortest and len(times) > _MOST_FAMILIES):
        return False
    detours = (times[:, [x]] + shortest + times[x] for x in range(len(times)))
    return bool(times.max() <= shortest) or all((times <= each).all() for each in detours)


def _by_pairs(members: list[_Member], times: Integers, intervals: Intervals) -> None:
    cp, tasks = intervals.cp, intervals.tasks
    present = [intervals.on_any(x.entity, x.values) for x in members]
    for (a, one), (b, other) in combinations(zip(members, present, strict=True), 2):
        gaps = int(times[a.family, b.family]), int(times[b.family, a.family])
        if a.entity != b.entity and any(gaps):
            intervals.assignment.keep_time()
            first, second, in_order = tasks[a.entity], tasks[b.entity], cp.new_bool_var("")
            cp.add(first.end + gaps[0] <= second.start).only_enforce_if(one, other, in_order)
            cp.add(second.end + gaps[1] <= first.start).only_enforce_if(one, other, ~in_order)


def _by_circuit(members: list[_Member], times: Integers, intervals: Intervals) -> None:
    cp, tasks = intervals.cp, intervals.tasks
    arcs: list[tuple[int, int, Any]] = [(0, 0, cp.new_bool_var(""))]
    for node, member in enumerate(members, 1):
        present = intervals.on_any(member.entity, member.values)
        cp.add_bool_or(~arcs[0][2], _negated(present))
        arcs += [(0, node, cp.new_bool_var("")), (node, 0, cp.new_bool_var(""))]
        arcs.append((node, node, _negated(present)))
    for (one, a), (other, b) in permutations(enumerate(members, 1), 2):
        if a.entity != b.entity and (gap := int(times[a.family, b.family])) != FORBIDDEN:
            intervals.assignment.keep_time()
            arcs.append((one, other, follows := cp.new_bool_var("")))
            cp.add(tasks[a.entity].end + gap <= tasks[b.entity].start).only_enforce_if(follows)
    cp.add_circuit(arcs)


def _negated(literal: Any) -> Any:
    return not literal if isinstance(literal, bool) else ~literal
