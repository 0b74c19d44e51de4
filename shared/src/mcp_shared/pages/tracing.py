"""Replaying a plan for its picture. This runs in a job."""

from collections.abc import Iterable
from contextlib import suppress

from mcp_shared.pages.allowance import Allowance
from mcp_shared.pages.trace import MOST_STEPS, Moment, Trace
from mcp_shared.pddl import Plan, Step, Task, replay
from mcp_shared.pddl.formulas import Ground, Literal, conjuncts, decimal_text
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.simulation.execution import NO_STEP, Execution
from mcp_shared.pddl.simulation.transitions import Changes

_MOST_CHANGES = 20_000
_MOST_UNTOUCHED = 200
_MOST_INITIAL_FACTS = 200_000


class _Enough(Exception):
    pass


class _Recording(Execution):
    def __init__(self, task: Task, allowance: Allowance) -> None:
        self._allowance = allowance
        super().__init__(task)
        self.moments: list[Moment] = []
        self.touched: set[Ground] = set()
        self._begun: set[int] = set()
        self._changes = 0
        self._timed: list[Ground] = []

    def commit(self, changes: Changes, step: Step, number: int) -> list[Ground]:
        changed = super().commit(changes, step, number)
        self._changes += len(changed)
        if number > MOST_STEPS or self._changes > _MOST_CHANGES or self._allowance.is_spent:
            raise _Enough
        if number == NO_STEP:  # a timed change shows with the next step
            self._timed += changed
            return changed
        state, shown, self._timed = self.state, dict.fromkeys([*self._timed, *changed]), []
        facts = [each for each in shown if each not in state.values]
        moment = Moment(
            step=number,
            is_end=number in self._begun,
            added=[show_ground(each) for each in facts if each in state],
            removed=[show_ground(each) for each in facts if each not in state],
            values={
                show_ground(x): decimal_text(state.values[x]) for x in shown if x in state.values
            },
        )
        self.moments.append(moment)
        self.touched.update(shown)
        self._begun.add(number)
        return changed


def trace_plan(task: Task, plan: Plan, deadline: float) -> Trace:
    """As much of a valid plan as can be followed at once. Derived facts are left out."""
    allowance = Allowance(deadline)
    if len(task.facts) > _MOST_INITIAL_FACTS or allowance.is_spent:
        return Trace(is_whole=False)
    run, is_whole = _Recording(task, allowance), False
    with suppress(_Enough):
        is_whole = replay(task, plan, run).valid
    untouched = [x for x in task.facts if x[0] in task.changing and x not in run.touched]
    touched = (each for each in task.facts if each in run.touched)
    return Trace(
        facts=_shown([*touched, *untouched[:_MOST_UNTOUCHED]]),
        values={show_ground(x): decimal_text(task.values[x]) for x in run.touched & {*task.values}},
        goals=_shown(
            goal.ground({})
            for goal in conjuncts(task.goal)[:_MOST_CHANGES]
            if isinstance(goal, Literal) and goal.positive
        ),
        omitted=len(untouched[_MOST_UNTOUCHED:]),
        moments=run.moments,
        is_whole=is_whole,
    )


def _shown(facts: Iterable[Ground]) -> list[str]:
    return list(map(show_ground, facts))
