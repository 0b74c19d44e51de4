"""Changes to a task's initial state, made so that it stays sensible."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.analysis.missing_values import missing_values
from mcp_shared.pddl.analysis.mutex_groups import MutexGroups
from mcp_shared.pddl.analysis.unreachable import Need
from mcp_shared.pddl.formulas import Ground, decimal_text
from mcp_shared.pddl.printing import group, show_ground
from pddl_mcp.explain.repair import Repair


@dataclass(frozen=True)
class Edit:
    add: frozenset[Ground] = frozenset()
    remove: frozenset[Ground] = frozenset()
    values: tuple[tuple[Ground, Number], ...] = ()

    def then(self, later: "Edit") -> "Edit":
        add, remove = (self.add - later.remove) | later.add, self.remove | (later.remove - self.add)
        return Edit(add - remove, remove - add, self.values + later.values)

    def covers(self, other: "Edit") -> bool:
        """Whether this changes all that the other does, and so would be no news after it."""
        fluents = dict(self.values).keys() >= dict(other.values).keys()
        return self.add >= other.add and self.remove >= other.remove and fluents

    def size(self) -> int:
        return max(len(self.add), len(self.remove)) + len(self.values)

    def applied_to(self, task: Task) -> Task:
        facts = (*(fact for fact in task.facts if fact not in self.remove), *sorted(self.add))
        return replace(task, facts=facts, values={**task.values, **dict(self.values)})

    def as_repair(self, task: Task, plan_length: int) -> Repair:
        earlier = [
            (fluent, task.values[fluent]) for fluent, _ in self.values if fluent in task.values
        ]
        return Repair(
            add=[*map(show_ground, sorted(self.add)), *(_value(*each) for each in self.values)],
            remove=[*map(show_ground, sorted(self.remove)), *(_value(*each) for each in earlier)],
            plan_length=plan_length,
        )


def _value(fluent: Ground, value: Number) -> str:
    return group("=", show_ground(fluent), decimal_text(value))


class Editor:
    """Where no sensible edit exists, a method gives the empty one."""

    def __init__(self, task: Task) -> None:
        self.task, self.facts = task, frozenset(task.facts)
        self._mutexes = MutexGroups(task)

    def supplying(self, need: Need) -> Edit:
        if need.initial_change is None:
            return Edit()
        fact, truth = need.initial_change
        return Edit() if fact[0] in self.task.derived else self.setting(fact, truth)

    def setting(self, fact: Ground, truth: bool) -> Edit:
        """A thing is moved rather than put in two places, and never related to itself."""
        if not truth:
            return Edit(remove=frozenset({fact}))
        _, row = fact
        if fact in self.facts or len(set(row)) < len(row):
            return Edit()
        return self.adding([fact], in_place_of=self._mutexes.displaced_by(fact))

    def adding(self, facts: Iterable[Ground], in_place_of: Iterable[Ground] = ()) -> Edit:
        """A new road needs a length too: that of the way back, if there is one."""
        edit, known = Edit(frozenset(facts), frozenset(in_place_of)), self.task.values
        links = {row for _, row in edit.add if len(row) > 1}
        values = tuple(
            ((fluent.function, row), known.get((fluent.function, row[::-1]), 1))
            for fluent, rows in missing_values(edit.applied_to(self.task)).items()
            for row in rows
            if row in links
        )
        return Edit(edit.add, edit.remove, values)
