"""Labels from one backward search of a small task's whole space, each checked by our simulator."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mcp_shared.pddl import Number
from mcp_shared.planning.claims import NoPlan
from mcp_shared.planning.exact_search import unreachable_goal
from mcp_shared.planning.fragment import EngineTask
from pytyr_mcp.search.backward import Unsuited, costs_to_go
from pytyr_mcp.tools.build_dataset.graph import START, Edge, StateGraph
from pytyr_mcp.tools.build_dataset.rows import Label
from pytyr_mcp.tools.state_space.enumeration import by_pytyr, exactly, step_prices

_MOST_DEAD_STATES, _RELAXATION_EFFORT = 2000, 20_000


class Costs(NamedTuple):
    size: int
    of: Callable[[int], Number | None]
    """By a state's number in the graph. Raises KeyError for one that the search never met."""
    is_independent: bool = True
    """Whether they were found with no code of the simulator's."""


def find_costs(graph: StateGraph, max_states: int, max_slow: int, deadline: float) -> Costs | None:
    """None if the space is too large or steps have no fixed price. A task beyond STRIPS is
    enumerated a state at a time, up to `max_slow`."""
    task = graph.task
    if (price := step_prices(task)) is None and task.metric:
        return None
    try:
        if (table := costs_to_go(task, price, max_states)) is None:
            return None
        return Costs(table.size, cache(lambda state: table.of(graph.snapshots[state][0])))
    except Unsuited:
        if not max_slow:
            return None
    given = EngineTask.of(task)
    doubt = given.doubt(max_slow)
    space = exactly(task, max_slow, deadline) if doubt else by_pytyr(given, max_slow, deadline)
    if space.cut:
        return None
    costs = dict(zip(space.nodes, space.costs_to_go(price or (lambda _step: 1)), strict=True))
    return Costs(len(costs), lambda state: costs[graph.node(state)], not doubt)


class Refuted(Exception):
    """The simulator disagrees with the search."""


class CheckedCosts:
    """A cost is checked by walking a path of that cost to the goal, and a dead end by visiting all
    that follows it. At each state on the way, no step may do better than the search says."""

    def __init__(self, graph: StateGraph, costs: Costs) -> None:
        self._graph, self._costs = graph, costs
        self._onward: dict[int, Edge | None] = {}
        """The first step of a checked path. None at a goal."""
        self._dead: set[int] = set()
        self._visits_left = _MOST_DEAD_STATES

    def label(self, state: int) -> Label:
        """Raises Refuted."""
        try:
            if (cost := self._costs.of(state)) is not None:
                self._walk_to_goal(state)
            is_checked = cost is not None or self._exhaust(state) or bool(self._obstacle(state))
        except KeyError:
            raise Refuted from None
        return Label(cost, exact=True, verified=is_checked and self._costs.is_independent)

    def plan(self) -> list[Edge] | None:
        if self.label(state := START).cost is None:
            return None
        edges = []
        while edge := self._onward[state]:
            edges.append(edge)
            state = edge.target
        return edges

    def why_no_plan(self) -> str:
        visited = f"Every reachable state was visited, {self._costs.size:,} in all"
        return self._obstacle(START) or f"{visited}, and none meets the goal."

    def _best_edges(self, state: int) -> list[Edge]:
        """Those that keep to the state's cost; all of a dead end's."""
        cost_of, edges = self._costs.of, self._graph.edges(state)
        offers = {e: e.price + rest for e in edges if (rest := cost_of(e.target)) is not None}
        least = 0 if self._graph.node(state).is_goal else min(offers.values(), default=None)
        if least != cost_of(state):
            raise Refuted
        return [edge for edge in edges if offers.get(edge) == least]

    def _walk_to_goal(self, start: int) -> None:
        """Depth first, since steps that cost nothing may go round in a circle."""
        arrivals: dict[int, tuple[int, Edge] | None] = {start: None}
        stack = [start]
        while stack and (state := stack.pop()) not in self._onward:
            edges = self._best_edges(state)
            if self._graph.node(state).is_goal:
                self._onward[state] = None
                break
            for edge in sorted(edges, key=lambda each: each.target in self._onward):
                if edge.target not in arrivals:
                    arrivals[edge.target] = state, edge
                    stack.append(edge.target)
        if state not in self._onward:
            raise Refuted
        while arrival := arrivals[state]:
            state, self._onward[arrival[0]] = arrival

    def _exhaust(self, start: int) -> bool:
        """False if too many states follow it."""
        met, stack = {start}, [] if start in self._dead else [start]
        while stack:
            if (state := stack.pop()) not in self._graph.expanded:
                if not self._visits_left:
                    return False
                self._visits_left -= 1
            fresh = {edge.target for edge in self._best_edges(state)} - met - self._dead
            met |= fresh
            stack += fresh
        self._dead |= met
        return True

    def _obstacle(self, state: int) -> str:
        claims = unreachable_goal(self._graph.task_from(state), _RELAXATION_EFFORT)
        return next((each.reason for each in claims if isinstance(each, NoPlan)), "")
