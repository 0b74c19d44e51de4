"""The steps that a state allows, and all the states that they lead to."""

from collections import deque
from collections.abc import Iterable, Iterator

from mcp_shared.pddl.formulas import Ground, Number
from mcp_shared.pddl.plans import Plan, Step
from mcp_shared.pddl.relations import Relation
from mcp_shared.pddl.rules import derive
from mcp_shared.pddl.state import State
from mcp_shared.pddl.task import Task
from mcp_shared.pddl.transitions import Changes, NoSuccessor, apply, changes_of

_Snapshot = tuple[frozenset[Ground], frozenset[tuple[Ground, Number]]]


def applicable(state: State) -> Iterator[tuple[Step, Changes]]:
    """For a durative action, only the conditions at its start count, and it changes nothing."""
    for action in state.task.actions.values():
        seen = set()
        for binding in state.bindings(action.parameters, action.precondition, {}):
            step = Step(action.name, tuple(binding[each.name] for each in action.parameters))
            if step not in seen:
                seen.add(step)
                try:
                    yield step, changes_of(() if action.timing else action.effects, binding, state)
                except NoSuccessor:
                    continue


def reachable_states(task: Task, tracked: Iterable[str] = ()) -> Iterator[tuple[Plan, State]]:
    """Each state of an untimed task and a shortest plan to it, nearest first.

    Slow but simple, it is the second opinion on small tasks. The one State is
    reused. Functions that nothing reads, such as total-cost, do not tell states apart
    unless they are `tracked`.
    """
    walker = _Walker(task, tracked)
    start = walker.snapshot()
    seen = {start}
    queue: deque[tuple[Plan, _Snapshot]] = deque([((), start)])
    while queue:
        plan, snapshot = queue.popleft()
        walker.restore(snapshot)
        derive(walker.state)
        yield plan, walker.state
        for step, changes in list(applicable(walker.state)):
            walker.restore(snapshot)
            apply(changes, walker.state)
            if (successor := walker.snapshot()) not in seen:
                seen.add(successor)
                queue.append(((*plan, step), successor))


class _Walker:
    def __init__(self, task: Task, tracked: Iterable[str]) -> None:
        self.state = State(task)
        self._changing = task.changing - task.derived
        self._updated = task.updated
        self._read = task.counters.union(tracked)
        self._values = dict(task.values)

    def snapshot(self) -> _Snapshot:
        relations = self.state.relations
        facts = frozenset((name, row) for name in self._changing for row in relations[name].rows)
        values = frozenset(
            (fluent, value if fluent[0] in self._read else 0)
            for fluent, value in self.state.values.items()
            if fluent[0] in self._updated
        )
        return facts, values

    def restore(self, snapshot: _Snapshot) -> None:
        self.state.relations.update({name: Relation() for name in self._changing})
        for name, row in snapshot[0]:
            self.state.relations[name].rows[row] = None
        self.state.values = self._values | dict(snapshot[1])
