"""A state space as plain data, and the cost from each state to the nearest goal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush
from typing import NamedTuple

from mcp_shared.contract import Finding
from mcp_shared.pddl import Number, Task, read_plan
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import Effect, Update, fluents_in
from mcp_shared.pddl.simulation.faults import bind
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.transitions import apply, changes_of


class Node(NamedTuple):
    """What can differ between two states, as PDDL text."""

    facts: tuple[str, ...]
    values: tuple[tuple[str, Number], ...]
    is_goal: bool


@dataclass
class Space:
    """State 0 is the initial one."""

    nodes: list[Node] = field(default_factory=list)
    edges: list[dict[str, int]] = field(default_factory=list)
    """For each state that was expanded, each step's target."""
    cut: Finding | None = None
    """Why states are missing."""

    def fingerprint(self) -> int:
        """Shared by two enumerations that found the same, if they run in forks of one process."""
        marks = list(map(hash, self.nodes))
        return sum(
            hash((mark, frozenset((step, marks[target]) for step, target in steps.items())))
            for mark, steps in zip(marks, self.edges, strict=True)
        )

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


def step_prices(task: Task) -> Callable[[str], Number] | None:
    """What each step adds to the metric, unless that can be negative or depends on the state."""
    if task.metric is None or not cost_never_falls(task):
        return None
    quantity, state = task.metric.quantity, State(task)
    priced, start = {each.function for each in fluents_in(quantity)}, state.value(quantity, {})

    def is_priced(effect: Effect) -> bool:
        return isinstance(effect.change, Update) and effect.change.fluent.function in priced

    if start is None or not all(each.is_plain for each in filter(is_priced, task.effects)):
        return None

    @cache
    def price(step: str) -> Number:
        action, binding = bind(task, read_plan(step)[0], 1)
        changes = changes_of(filter(is_priced, action.effects), binding, state)
        changed = apply(changes, state)
        after = state.value(quantity, {})
        state.values.update((fluent, task.values[fluent]) for fluent in changed)
        assert after is not None
        return after - start

    return price
