"""Running a plan step by step, to see whether it is valid and what it costs."""

from dataclasses import dataclass

from mcp_shared.contract import Finding
from mcp_shared.pddl.formulas import TOTAL_TIME, Number
from mcp_shared.pddl.plans import Plan
from mcp_shared.pddl.simulation.execution import Execution, PlanFault, bind, listed
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.timeline import run_timed
from mcp_shared.pddl.task import Kind, Task


@dataclass(frozen=True)
class Replay:
    plan: Plan
    state: State
    """After the last step, or just before the one that failed."""
    cost: Number | None = None
    """The metric's value; with no metric, the number of steps. None for an invalid plan."""
    fault: PlanFault | None = None

    @property
    def valid(self) -> bool:
        return self.fault is None

    @property
    def findings(self) -> list[Finding]:
        if (fault := self.fault) is None:
            return []
        place = self.plan[fault.step - 1].place if fault.step else self.state.task.goal_place
        return [Finding.error(fault.code, fault.message, fault.hint, **place.locate())]


def replay(task: Task, plan: Plan, run: Execution | None = None) -> Replay:
    """`run` is a fresh execution of the task, for a caller who wants to watch it."""
    run = run or Execution(task)
    try:
        length = run_timed(run, plan) if task.kind is Kind.TEMPORAL else _run_in_order(run, plan)
        if not run.state.holds(task.goal, {}):
            unmet = run.unmet(task.goal, {})
            message = f"Every step applies, but the goal is not reached: {listed(unmet)}."
            raise PlanFault(None, "goal_unmet", message, "Add steps that achieve it.", unmet)
        if (cost := cost_so_far(run.state, len(plan), length)) is None:
            hint = "Give each function in :metric a value in :init."
            raise PlanFault(
                None, "undefined_metric", "The metric has no value after the plan.", hint
            )
        return Replay(plan, run.state, cost)
    except PlanFault as fault:
        return Replay(plan, run.state, fault=fault)


def _run_in_order(run: Execution, plan: Plan) -> int:
    numbered = list(enumerate(plan, 1))
    if all(step.start is not None for step in plan):
        numbered.sort(key=lambda each: each[1].start or 0)
    for number, step in numbered:
        action, binding = bind(run.state.task, step, number)
        run.require(action.precondition, binding, step, number)
        run.commit(run.changes(action.effects, binding, step, number), step, number)
    return len(plan)


def cost_so_far(state: State, steps: int, time: Number) -> Number | None:
    if state.task.metric is None:
        return steps
    state.values[TOTAL_TIME.ground({})] = time
    cost = state.value(state.task.metric.quantity, {})
    del state.values[TOTAL_TIME.ground({})]
    return cost
