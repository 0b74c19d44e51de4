"""A change to a task's initial state."""

from dataclasses import dataclass, replace

from mcp_shared.pddl import Number, Task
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
