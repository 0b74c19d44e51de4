"""Every reachable state, by pytyr's lifted successor generator or in exact arithmetic."""

import time
from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

from mcp_shared.contract import Finding
from mcp_shared.pddl import Task
from mcp_shared.pddl.formulas import whole
from mcp_shared.pddl.printing import group, show_ground
from mcp_shared.pddl.simulation.successors import Inexact, Snapshot, Walker
from mcp_shared.pddl.writing.names import own_name
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.planning.pytyr_adapter import parse, state_machinery, step_of, without_metric
from pytyr_mcp.tools.state_space.space import Node, Space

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
        state = walker.enter(snapshot)
        facts = (text(fact) for fact in state.facts() if fact[0] in task.changing)
        values = ((text(f), value) for f, value in snapshot[1] if f[0] in task.counters)
        return Node(tuple(sorted(facts)), tuple(sorted(values)), state.holds(task.goal, {}))

    return _breadth_first(walker.start, successors, lambda each: each, node, max_states, deadline)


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
