"""Schedules as the search keeps them, and three ways to come by one."""

from graphlib import TopologicalSorter
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.engines.shops.network import Network
from solver_mcp.model.structures import Lists, Whole

_ARRIVAL, _CHOICE = range(2)
_GLANCE = 64
_AVERSION = 10
"""A changeover counts so many times against an operation's urgency."""


class Plan(NamedTuple):
    order: Whole
    """All operations, each after those it waits for."""
    machines: Whole

    def lists(self, machines: int) -> Lists:
        on = self.machines[self.order]
        return [self.order[on == machine].tolist() for machine in range(machines)]


class Schedule(NamedTuple):
    plan: Plan
    starts: Whole
    makespan: int
    thrift: int
    """How much the search that found it shunned slow machines. A child inherits that."""


def dispatch(network: Network, random: np.random.Generator, noise: float, thrift: int) -> Schedule:
    """Each operation queues where it should end first. The one with most work after it goes on.

    With noise, some start later than they could. Its own duration counts `thrift` times more.
    """
    shop, size = network.shop, network.size
    urgency = np.add(network.tails, network.shortest) * random.uniform(1, 1 + noise, size)
    delays = (noise * random.random(size) * np.mean(network.shortest or 0)).astype(int).tolist()
    booked, free = np.zeros(shop.durations.shape[1], np.int64), [0] * shop.durations.shape[1]
    queues: list[list[tuple[float, int]]] = [[] for _ in free]
    events: list[tuple[int, int, int]] = []
    machines, ready, unmet = [0] * size, delays.copy(), list(map(len, network.before))
    order, starts = [], [0] * size
    families, changeovers = network.families.tolist(), network.changeovers
    set_for, booked_for = [-1] * len(free), np.full(len(free), -1)

    def take(machine: int) -> int:
        queue, times = queues[machine], changeovers[machine, set_for[machine]]
        if not shop.changeovers:
            return heappop(queue)[1]
        chosen = min(queue[:_GLANCE], key=lambda x: x[0] + _AVERSION * times[families[x[1]]])
        queue.remove(chosen)
        heapify(queue)
        return chosen[1]

    def admit(operation: int) -> None:
        arrivals = np.maximum(shop.releases[operation], ready[operation])
        set_up = booked + changeovers[np.arange(len(free)), booked_for, families[operation]]
        ends = np.maximum(arrivals, set_up) + shop.durations[operation]
        machine = machines[operation] = int((ends + thrift * shop.durations[operation]).argmin())
        booked[machine], booked_for[machine] = ends[machine], families[operation]
        heappush(events, (int(arrivals[machine]), _ARRIVAL, operation))

    for operation in np.argsort(-urgency).tolist():
        if not unmet[operation]:
            admit(operation)
    while events:
        now, kind, subject = heappop(events)
        if kind == _ARRIVAL:
            heappush(queues[machines[subject]], (-float(urgency[subject]), subject))
            heappush(events, (now, _CHOICE, machines[subject]))
        elif queues[subject] and free[subject] <= now:
            order.append(operation := take(subject))
            change = int(changeovers[subject, set_for[subject], families[operation]])
            starts[operation] = max(now, free[subject] + change)
            free[subject] = starts[operation] + int(shop.durations[operation, subject])
            set_for[subject] = families[operation]
            heappush(events, (free[subject], _CHOICE, subject))
            for other, gap in network.after[operation]:
                ready[other] = max(ready[other], free[subject] + gap + delays[other])
                unmet[other] -= 1
                if not unmet[other]:
                    admit(other)
    plan = Plan(np.array(order, np.int64), np.array(machines, np.int64))
    ends = (free[x] + int(changeovers[x, set_for[x], -1]) for x in set(machines))
    return Schedule(plan, np.array(starts, np.int64), max(ends, default=0), thrift)


def plan_of(network: Network, lists: Lists) -> Plan:
    waits = TopologicalSorter({x: dict(arcs) for x, arcs in enumerate(network.before)})
    machines = np.zeros(network.size, np.int64)
    for machine, operations in enumerate(lists):
        machines[operations] = machine
        for before, after in pairwise(operations):
            waits.add(after, before)
    return Plan(np.fromiter(waits.static_order(), np.int64), machines)


def blend(one: Schedule, other: Schedule, random: np.random.Generator) -> Plan:
    """In the order of mean starting times, which keeps every order that the two agree on."""
    share = int(random.integers(35, 66))
    starts = share * one.starts + (100 - share) * other.starts
    order = one.plan.order[np.argsort(starts[one.plan.order], kind="stable")]
    inherits = random.integers(100, size=len(order)) < share
    return Plan(order, np.where(inherits, one.plan.machines, other.plan.machines))


def distance(one: Schedule, other: Schedule) -> int:
    """How far operations stand from their places in the other's lists."""
    moved = one.plan.machines != other.plan.machines
    places = [np.argsort(_kept(each.plan, moved)) for each in (one, other)]
    return int(np.abs(places[0] - places[1]).sum() + 2 * moved.sum())


def _kept(plan: Plan, moved: Array) -> Whole:
    order: Whole = plan.order[~moved[plan.order]]
    return order[np.argsort(plan.machines[order], kind="stable")]
