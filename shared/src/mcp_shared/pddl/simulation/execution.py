"""A state under a running plan, which remembers the step that last changed each fact."""

from collections.abc import Iterable

from mcp_shared.pddl.formulas import Binding, Condition, Effect, Ground
from mcp_shared.pddl.plans import Step
from mcp_shared.pddl.simulation.faults import PlanFault, Unmet, listed, unmet_parts
from mcp_shared.pddl.simulation.rules import derive
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.transitions import Changes, NoSuccessor, apply, changes_of
from mcp_shared.pddl.task import Task


class Execution:
    def __init__(self, task: Task) -> None:
        self.state = State(task)
        self._changed_by: dict[Ground, int] = {}
        derive(self.state)

    def unmet(self, condition: Condition, binding: Binding) -> tuple[Unmet, ...]:
        return unmet_parts(condition, binding, self.state, self._changed_by)

    def require(
        self, condition: Condition, binding: Binding, step: Step, number: int, when: str = ""
    ) -> None:
        if not self.state.holds(condition, binding):
            unmet = self.unmet(condition, binding)
            message = f"Step {number}, {step}, needs{when}: {listed(unmet)}."
            hint = "Achieve that first, or reorder the steps."
            if when:
                hint += " An effect can be used only after its instant, such as 0.001 later."
            raise PlanFault(number, "unmet_condition", message, hint, unmet)

    def changes(
        self, effects: Iterable[Effect], binding: Binding, step: Step, number: int
    ) -> Changes:
        try:
            return changes_of(effects, binding, self.state)
        except NoSuccessor as reason:
            raise _undefined(step, number, reason) from None

    def commit(self, changes: Changes, step: Step, number: int) -> list[Ground]:
        try:
            changed = apply(changes, self.state)
        except NoSuccessor as reason:
            raise _undefined(step, number, reason) from None
        for ground in changed:
            self._changed_by[ground] = number
        return changed


def _undefined(step: Step, number: int, reason: NoSuccessor) -> PlanFault:
    message = f"Step {number}, {step}, cannot be applied: {reason}."
    return PlanFault(number, "undefined_effect", message, "Check the values in :init.")
