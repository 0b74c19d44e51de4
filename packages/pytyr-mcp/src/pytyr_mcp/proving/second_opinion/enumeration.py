"""Every reachable state, visited with the replay's own semantics and no pruning."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.formulas import Ground, Update, conjuncts, fluents_in, fluents_read
from mcp_shared.pddl.rules import derive
from mcp_shared.pddl.state import State
from mcp_shared.pddl.transitions import Changes, NoSuccessor, apply, changes_of
from pytyr_mcp.proving.second_opinion.opinion import Opinion, name_goals


def visit_every_state(task: Task, max_states: int) -> Opinion | None:
    space = _Space(task)
    goals = conjuncts(task.goal)
    never_met = list(goals)
    seen, frontier = {space.node}, deque([space.node])
    while frontier:
        state = space.enter(frontier.popleft())
        if state.holds(task.goal, {}):
            return Opinion(solvable=True, reason="A state that meets the goal can be reached.")
        never_met = [goal for goal in never_met if not state.holds(goal, {})]
        fresh = [node for node in dict.fromkeys(space.successors()) if node not in seen]
        seen.update(fresh)
        frontier += fresh
        if len(seen) > max_states:
            return None
    visited = f"Every reachable state was visited, {len(seen):,} in all"
    if never_met:
        return Opinion(solvable=False, reason=f"{visited}, and none has {name_goals(never_met)}.")
    reason = f"{visited}. Each part of the goal holds in some, but none has all parts at once."
    return Opinion(solvable=False, reason=reason)


class _Node(NamedTuple):
    """The part of a state that can change and can matter."""

    facts: frozenset[Ground]
    values: frozenset[tuple[Ground, Number]]


class _Space:
    """One mutable state, moved from node to node."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._state = State(task)
        self._counters = _counters_that_matter(task)
        facts = frozenset(fact for fact in task.facts if fact[0] in task.changing)
        values = frozenset(each for each in task.values.items() if each[0][0] in self._counters)
        self.node = _Node(facts, values)

    def enter(self, node: _Node) -> State:
        for fact in self.node.facts ^ node.facts:
            self._state.set(fact, fact in node.facts)
        for fluent, _ in self.node.values:
            del self._state.values[fluent]
        self._state.values.update(node.values)
        self.node = node
        derive(self._state)
        return self._state

    def successors(self) -> Iterator[_Node]:
        for changes in list(self._applicable()):
            with suppress(NoSuccessor):
                facts = self.node.facts.difference(changes.deletes).union(changes.adds)
                yield _Node(facts, self._values_after(changes))

    def _applicable(self) -> Iterator[Changes]:
        for action in self._task.actions.values():
            for binding in self._state.bindings(action.parameters, action.precondition, {}):
                with suppress(NoSuccessor):
                    yield changes_of(action.effects, binding, self._state)

    def _values_after(self, changes: Changes) -> frozenset[tuple[Ground, Number]]:
        updates = [each for each in changes.updates if each[0][0] in self._counters]
        if not updates:
            return self.node.values
        before = self._state.values
        self._state.values = after = dict(before)
        try:
            apply(Changes(updates=updates), self._state)
        finally:
            self._state.values = before
        return frozenset(each for each in after.items() if each[0][0] in self._counters)


def _counters_that_matter(task: Task) -> set[str]:
    """Functions that change, less those such as total-cost that only ever keep a tally."""
    updates = [each.change for each in task.effects if isinstance(each.change, Update)]
    read = {each.function for condition in task.conditions for each in fluents_read(condition)}
    read |= {each.function for update in updates for each in fluents_in(update.amount)}
    # An assignment can give a first value, which decides whether a later increase applies.
    read |= {update.fluent.function for update in updates if update.operator == "assign"}
    return read & {update.fluent.function for update in updates}
