"""A task's state space, by pytyr's successor generator or in exact arithmetic, and its costs."""

import time
from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeVar

from mcp_shared.contract import Finding
from mcp_shared.pddl import Number, Task, read_plan
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import Effect, Ground, Update, fluents_in, whole
from mcp_shared.pddl.printing import group, show_ground
from mcp_shared.pddl.simulation.execution import bind
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.successors import Inexact, Snapshot, Walker
from mcp_shared.pddl.simulation.transitions import apply, changes_of
from mcp_shared.pddl.writing.names import own_name
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.planning.pytyr_adapter import parse, state_machinery, step_of, without_metric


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


with suppress(ModuleNotFoundError):  # it has builds for two platforms only
    from pytyr.planning import lifted
    from pyyggdrasil.execution import ExecutionContext

StateT = TypeVar("StateT")


def by_pytyr(given: EngineTask, max_states: int, deadline: float) -> Space:
    problem = parse(without_metric(given.task))
    states, axioms, generator = state_machinery(lifted, problem, ExecutionContext(1))
    start = generator.get_initial_node(states, axioms)
    reader = _Reader(given, problem, start.get_state())

    def successors(node: Any) -> Iterator[tuple[str, Any]]:
        labelled = generator.get_labeled_successor_nodes(node, states, axioms)
        return ((reader.step(each.label), each.node) for each in labelled)

    def key(node: Any) -> int:
        return int(node.get_state().get_index())

    return _breadth_first(start, successors, key, reader.node, max_states, deadline)


def exactly(task: Task, max_states: int, deadline: float) -> Space:
    """Shares no code with pytyr."""
    walker, text = Walker(task), cache(show_ground)

    def successors(snapshot: Snapshot) -> list[tuple[str, Snapshot]]:
        walker.enter(snapshot)
        return [(str(step), successor) for step, successor in walker.successors(snapshot)]

    def node(snapshot: Snapshot) -> Node:
        return node_of(walker.enter(snapshot), snapshot, text)

    return _breadth_first(walker.start, successors, lambda each: each, node, max_states, deadline)


def node_of(entered: State, snapshot: Snapshot, text: Callable[[Ground], str]) -> Node:
    task = entered.task
    derived = ((name, row) for name in task.derived for row in entered.relations[name].rows)
    facts = map(text, (*snapshot[0], *derived))
    values = ((text(f), value) for f, value in snapshot[1] if f[0] in task.counters)
    return Node(tuple(sorted(facts)), tuple(sorted(values)), entered.holds(task.goal, {}))


def _breadth_first(
    start: StateT,
    successors: Callable[[StateT], Iterable[tuple[str, StateT]]],
    key: Callable[[StateT], Hashable],
    node: Callable[[StateT], Node],
    max_states: int,
    deadline: float,
) -> Space:
    space, numbers, frontier = Space([node(start)]), {key(start): 0}, deque([start])
    try:
        while frontier and not space.cut:
            space.edges.append(steps := {})
            for step, state in successors(frontier.popleft()):
                if (index := key(state)) not in numbers:
                    if len(numbers) == max_states:
                        message = f"The space has more than {max_states:,} states."
                        space.cut = Finding.warning("state_limit", message, "Raise max_num_states.")
                        continue
                    numbers[index] = len(numbers)
                    space.nodes.append(node(state))
                    frontier.append(state)
                steps[step] = numbers[index]
            if frontier and time.monotonic() > deadline:
                message = "The time limit was reached before the last state."
                space.cut = Finding.warning("time_limit", message, "Raise max_time_seconds.")
    except Inexact as reason:
        message = f"The enumeration stopped, because {reason}."
        space.cut = Finding.warning("number_limit", message, "Bound it by a precondition.")
    return space


class _Reader:
    """pytyr's objects as text in the task's own names, less the helpers that it makes up."""

    def __init__(self, given: EngineTask, problem: Any, start: Any) -> None:
        task = given.task
        self._number = cache(lambda value: whole(Fraction(value) / given.scale))
        self._goal, self._start = lifted.ConjunctiveGoalStrategy(problem), start
        self._goal_is_possible = self._goal.is_static_goal_satisfied(problem)
        self._counters, self._has_rules = task.counters, bool(task.strata)
        self._fact = cache(
            lambda fact: _own(fact.get_atom().get_predicate(), fact.get_atom(), task.changing)
        )
        self._derived = cache(lambda atom: _own(atom.get_predicate(), atom, task.derived))
        self._fluent = cache(lambda term: _own(term.get_function(), term, self._counters))
        self.step = cache(lambda label: str(step_of(label)))

    def node(self, node: Any) -> Node:
        state = node.get_state()
        facts = list(map(self._fact, state.fluent_facts()))
        if self._has_rules:
            facts += map(self._derived, state.derived_atoms())
        values = state.fluent_fterm_values() if self._counters else ()
        named = ((self._fluent(term), value) for term, value in values if value == value)  # not NaN
        return Node(
            tuple(sorted(filter(None, facts))),
            tuple(sorted((name, self._number(value)) for name, value in named if name)),
            self._goal_is_possible and self._goal.is_dynamic_goal_satisfied(self._start, state),
        )


def _own(symbol: Any, application: Any, wanted: Container[str]) -> str:
    """Empty unless the predicate or function is `wanted`."""
    name = own_name(symbol.get_name())
    objects = (own_name(each.get_name()) for each in application.get_objects())
    return group(name, *objects) if name in wanted else ""
