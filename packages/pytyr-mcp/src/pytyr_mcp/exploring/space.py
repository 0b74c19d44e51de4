"""A state space as plain data, and the cost from each state to the nearest goal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import NamedTuple

from mcp_shared.pddl import Number
from pytyr_mcp.search.status import Status


class Node(NamedTuple):
    """What can differ between two states, as PDDL text."""

    facts: tuple[str, ...]
    values: tuple[tuple[str, float], ...]
    is_goal: bool


@dataclass
class Space:
    """State 0 is the initial one."""

    nodes: list[Node] = field(default_factory=list)
    edges: list[dict[str, int]] = field(default_factory=list)
    """For each state that was expanded, each step's target."""
    limit: Status | None = None

    def costs_to_go(self, cost_of: Callable[[str], Number]) -> list[Number | None]:
        """None for a dead end. It is true only of a space that no limit has cut."""
        arrivals: list[list[tuple[int, Number]]] = [[] for _ in self.nodes]
        for source, steps in enumerate(self.edges):
            for step, target in steps.items():
                arrivals[target].append((source, cost_of(step)))
        costs: list[Number | None] = [0 if node.is_goal else None for node in self.nodes]
        queue: list[tuple[Number, int]] = [(0, i) for i, cost in enumerate(costs) if cost == 0]
        while queue:
            cost, state = heappop(queue)
            for source, price in arrivals[state] if cost == costs[state] else ():
                if (known := costs[source]) is None or cost + price < known:
                    costs[source] = cost + price
                    heappush(queue, (cost + price, source))
        return costs
