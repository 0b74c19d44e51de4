"""A task's states as our own simulator finds them, on demand. It shares no code with pytyr."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mcp_shared.pddl import Kind, Number, Step, Task
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import fluents_in
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.simulation.execution import bind
from mcp_shared.pddl.simulation.replay import cost_so_far
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.successors import Snapshot, Walker, applicable
from mcp_shared.pddl.simulation.transitions import Changes, changes_of
from pytyr_mcp.tools.state_space.enumeration import Node, node_of

START = 0


class Edge(NamedTuple):
    step: str
    target: int
    price: Number


class StateGraph:
    """States are numbered as they are met."""

    def __init__(self, task: Task) -> None:
        self.task = task
        # What a step adds to such a metric may depend on all that went before.
        metric = None if cost_never_falls(task) else task.metric
        tracked = [each.function for each in fluents_in(metric.quantity)] if metric else []
        self._walker = Walker(task, tracked)
        self.snapshots = [self._walker.start]
        self.expanded: dict[int, list[Edge]] = {}
        self._numbers = {self._walker.start: START}
        self._nodes: dict[int, Node] = {}
        self._entered: int | None = None
        self._text, self._step_text = cache(show_ground), cache(Step.__str__)
        self._static_facts = tuple(fact for fact in task.facts if fact[0] not in task.changing)

    def node(self, state: int) -> Node:
        if state not in self._nodes:
            self._nodes[state] = node_of(self._enter(state), self.snapshots[state], self._text)
        return self._nodes[state]

    def edges(self, state: int) -> list[Edge]:
        """In alphabetical order. Raises Inexact."""
        if state not in self.expanded:
            self.node(state)  # while it is entered anyway
            self.expanded[state] = sorted(self._successors(state))
        return self.expanded[state]

    def follow(self, state: int, step: Step) -> Edge:
        """The step must apply."""
        if self.task.kind is not Kind.CLASSICAL:
            return next(edge for edge in self.edges(state) if edge.step == str(step))
        action, binding = bind(self.task, step, 1)
        return self._edge(state, step, changes_of(action.effects, binding, self._enter(state)))

    def task_from(self, state: int) -> Task:
        facts, values = self.snapshots[state]
        static = {k: v for k, v in self.task.values.items() if k[0] not in self.task.updated}
        facts_there = (*self._static_facts, *sorted(facts))
        return replace(self.task, facts=facts_there, values=static | dict(sorted(values)))

    def spent(self, state: int) -> Number:
        """What the metric of `task_from(state)` is before any step."""
        return cost_so_far(self._enter(state), 0, 0) or 0

    def _successors(self, state: int) -> Iterator[Edge]:
        if self.task.kind is Kind.CLASSICAL:
            for step, changes in applicable(self._enter(state)):
                yield self._edge(state, step, changes)
            return
        before, walker = self.spent(state), self._walker
        self._entered = None
        for step, snapshot in walker.successors(self.snapshots[state]):
            price = (cost_so_far(walker.state, 1, 1) or 0) - before
            yield Edge(self._step_text(step), self._number(snapshot), price)

    def _edge(self, state: int, step: Step, changes: Changes) -> Edge:
        """In a classical task, sets give the successor in a tenth of the Walker's time."""
        facts, values = self.snapshots[state]
        target = self._number((facts.difference(changes.deletes).union(changes.adds), values))
        price = sum(amount for _, _, amount in changes.updates) if self.task.metric else 1
        return Edge(self._step_text(step), target, price)

    def _number(self, snapshot: Snapshot) -> int:
        if (number := self._numbers.setdefault(snapshot, len(self.snapshots))) == len(
            self.snapshots
        ):
            self.snapshots.append(snapshot)
        return number

    def _enter(self, state: int) -> State:
        if self._entered != state:
            self._walker.enter(self.snapshots[state])
            self._entered = state
        return self._walker.state
