"""The steps that a state allows, and all the states that they lead to."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

from mcp_shared.pddl.formulas import Ground, Number
from mcp_shared.pddl.plans import Plan, Step
from mcp_shared.pddl.simulation.rules import derive
from mcp_shared.pddl.simulation.state import Relation, State
from mcp_shared.pddl.simulation.transitions import Changes, NoSuccessor, apply, changes_of
from mcp_shared.pddl.task import Task

Snapshot = tuple[frozenset[Ground], frozenset[tuple[Ground, Number]]]


class Inexact(Exception):
    """The walk can prove nothing, as when a value has outgrown exact arithmetic."""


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


def reachable_states(
    task: Task, tracked: Iterable[str] = (), *, cheapest_first: bool = False
) -> Iterator[tuple[Plan, State]]:
    """Each state of an untimed task and a best plan to it, by number of steps or by the metric.

    The one State is reused. `cheapest_first` needs a metric that no step lowers.
    """
    walker, order = Walker(task, tracked), count()
    costs: dict[Snapshot, Number] = {walker.start: 0}
    queue: list[tuple[Number, int, Plan, Snapshot]] = [(0, next(order), (), walker.start)]

    def metric() -> Number:
        return (task.metric and walker.state.value(task.metric.quantity, {})) or 0

    while queue:
        cost, _, plan, snapshot = heappop(queue)
        if cost > costs[snapshot]:
            continue
        yield plan, walker.enter(snapshot)
        before = metric() if cheapest_first else 0
        for step, successor in walker.successors(snapshot):
            total = cost + (metric() - before if cheapest_first else 1)
            if total < costs.get(successor, total + 1):
                costs[successor] = total
                heappush(queue, (total, next(order), (*plan, step), successor))


class Walker:
    """Moves one State about. Functions that nothing reads, such as total-cost, tell no states
    apart unless they are `tracked`."""

    def __init__(self, task: Task, tracked: Iterable[str] = ()) -> None:
        if task.uses_pddl3 or task.timed:
            raise Inexact("it does not follow constraints, preferences or timed changes")
        self.state = State(task)
        self._changing = task.changing - task.derived
        self._read = task.counters.union(tracked)
        self.start = self._snapshot()

    def enter(self, snapshot: Snapshot) -> State:
        self._restore(snapshot)
        derive(self.state)
        return self.state

    def successors(self, entered: Snapshot) -> Iterator[tuple[Step, Snapshot]]:
        """While each is yielded, `state` is that successor. Raises Inexact."""
        for step, changes in list(applicable(self.state)):
            self._restore(entered)
            try:
                apply(changes, self.state)
            except NoSuccessor as reason:
                raise Inexact(reason) from None
            if self.state.is_rounded:
                raise Inexact("a value needs more than 100 digits")
            yield step, self._snapshot()

    def _snapshot(self) -> Snapshot:
        relations, updated = self.state.relations, self.state.task.updated
        facts = frozenset((name, row) for name in self._changing for row in relations[name].rows)
        values = frozenset(
            (fluent, value if fluent[0] in self._read else 0)
            for fluent, value in self.state.values.items()
            if fluent[0] in updated
        )
        return facts, values

    def _restore(self, snapshot: Snapshot) -> None:
        self.state.relations.update({name: Relation() for name in self._changing})
        for name, row in snapshot[0]:
            self.state.relations[name].rows[row] = None
        self.state.values = {**self.state.task.values, **dict(snapshot[1])}
