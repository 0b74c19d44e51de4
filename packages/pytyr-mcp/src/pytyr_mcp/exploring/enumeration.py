"""Every reachable state, by pytyr's lifted successor generator, which needs no grounding."""

import time
from collections import deque
from collections.abc import Container
from functools import cache
from typing import Any

from pytyr.planning import lifted
from pyyggdrasil.execution import ExecutionContext

from mcp_shared.pddl import Task
from mcp_shared.pddl.printing import group
from mcp_shared.pddl.spelling import own_name
from pytyr_mcp.exploring.space import Node, Space
from pytyr_mcp.exploring.tallies import without_tallies
from pytyr_mcp.search.engine import parse, step_of
from pytyr_mcp.search.status import Status


def enumerate_states(task: Task, max_states: int, deadline: float) -> Space:
    problem, context = parse(without_tallies(task)), ExecutionContext(1)
    states = lifted.StateRepositoryFactory().create(problem)
    axioms = lifted.AxiomEvaluatorFactory().create(problem, context)
    generator = lifted.SuccessorGeneratorFactory().create(problem, context)
    start = generator.get_initial_node(states, axioms)
    reader = _Reader(task, problem, start.get_state())
    space = Space([reader.node(start.get_state())])
    numbers, frontier = {int(start.get_state().get_index()): 0}, deque([start])
    while frontier and not space.limit:
        steps: dict[str, int] = {}
        space.edges.append(steps)
        for successor in generator.get_labeled_successor_nodes(frontier.popleft(), states, axioms):
            state = successor.node.get_state()
            if (index := int(state.get_index())) not in numbers:
                if len(numbers) == max_states:
                    space.limit = Status.OUT_OF_STATES
                    continue
                numbers[index] = len(numbers)
                space.nodes.append(reader.node(state))
                frontier.append(successor.node)
            steps[reader.step(successor.label)] = numbers[index]
        if frontier and time.monotonic() > deadline:
            space.limit = Status.OUT_OF_TIME
    return space


class _Reader:
    """pytyr's objects as text in the task's own names, less the helpers that it makes up."""

    def __init__(self, task: Task, problem: lifted.Task, start: lifted.State) -> None:
        self._goal, self._start = lifted.ConjunctiveGoalStrategy(problem), start
        self._goal_is_possible = self._goal.is_static_goal_satisfied(problem)
        self._counters, self._has_rules = task.counters, bool(task.strata)
        self._fact = cache(
            lambda fact: _own(fact.get_atom().get_predicate(), fact.get_atom(), task.changing)
        )
        self._derived = cache(lambda atom: _own(atom.get_predicate(), atom, task.derived))
        self._fluent = cache(lambda term: _own(term.get_function(), term, self._counters))
        self.step = cache(lambda label: str(step_of(label)))

    def node(self, state: lifted.State) -> Node:
        facts = list(map(self._fact, state.fluent_facts()))
        if self._has_rules:
            facts += map(self._derived, state.derived_atoms())
        values = state.fluent_fterm_values() if self._counters else ()
        named = ((self._fluent(term), value) for term, value in values if value == value)  # not NaN
        return Node(
            tuple(sorted(filter(None, facts))),
            tuple(sorted(each for each in named if each[0])),
            self._goal_is_possible and self._goal.is_dynamic_goal_satisfied(self._start, state),
        )


def _own(symbol: Any, application: Any, wanted: Container[str]) -> str:
    """Empty unless the predicate or function is `wanted`."""
    name = own_name(symbol.get_name())
    objects = (own_name(each.get_name()) for each in application.get_objects())
    return group(name, *objects) if name in wanted else ""
