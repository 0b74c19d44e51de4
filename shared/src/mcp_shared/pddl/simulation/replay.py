"""Running a plan step by step, to see whether it is valid and what it costs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any

from mcp_shared.contract import Finding
from mcp_shared.pddl.formulas import (
    IS_VIOLATED,
    TOTAL_TIME,
    Fluent,
    Number,
    Quantity,
    json_number,
    replace_fluents,
)
from mcp_shared.pddl.plans import Plan, Step, makespan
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
    violated: Mapping[str, int] = field(default_factory=dict)
    """How often a valid plan breaks each preference that it breaks."""

    @property
    def valid(self) -> bool:
        return self.fault is None

    @property
    def figures(self) -> dict[str, Any]:
        """A valid plan's cost, makespan and violations as JSON; None where a task has none."""
        task = self.state.task
        return {
            "cost": json_number(self.cost or 0),
            "makespan": json_number(makespan(self.plan)) if task.kind is Kind.TEMPORAL else None,
            "violated": dict(self.violated) if task.all_preferences else None,
        }

    @property
    def findings(self) -> list[Finding]:
        if (fault := self.fault) is None:
            return []
        place = fault.place or self.state.task.goal_place
        place = self.plan[fault.step - 1].place if fault.step else place
        return [Finding.error(fault.code, fault.message, fault.hint, **place.locate())]


def replay(task: Task, plan: Plan, run: Execution | None = None) -> Replay:
    """`run` is a fresh execution of the task, for a caller who wants to watch it."""
    run = run or Execution(task)
    try:
        advance(run, plan)
        if not run.state.holds(task.goal, {}):
            run.wait(run.time)  # the last step may have broken a constraint
            unmet = run.unmet(task.goal, {})
            message = f"Every step applies, but the goal is not reached: {listed(unmet)}."
            raise PlanFault(None, "goal_unmet", message, "Add steps that achieve it.", unmet)
        run.wait(inf)
        length = makespan(plan) if task.kind is Kind.TEMPORAL else len(plan)
        if (cost := cost_so_far(run.state, len(plan), length, run.violated)) is None:
            hint = "Give each function in :metric a value in :init."
            raise PlanFault(
                None, "undefined_metric", "The metric has no value after the plan.", hint
            )
        return Replay(plan, run.state, cost, violated=dict(sorted(run.violated.items())))
    except PlanFault as fault:
        return Replay(plan, run.state, fault=fault)


def replay_until(run: Execution, plan: Plan, time: Number) -> Replay:
    """The first part of a plan, which need not reach the goal. An untimed task counts steps."""
    try:
        advance(run, plan, time)
        run.wait(time)
    except PlanFault as fault:
        return Replay(plan, run.state, fault=fault)
    return Replay(plan, run.state)


def advance(run: Execution, plan: Plan, until: Number | float = inf) -> None:
    if run.state.task.kind is Kind.TEMPORAL:
        run_timed(run, plan, until)
        return
    for number, step in in_order(plan):
        if run.time + 1 > until:
            break
        run.wait(run.time + 1)
        action, binding = bind(run.state.task, step, number)
        run.require(action.precondition, binding, step, number)
        for position in run.unmet_wishes(action, binding, "at start"):
            run.violated_by_steps[action.preferences[position].name] += 1
        run.commit(run.changes(action.effects, binding, step, number), step, number)
        run.time += 1


def in_order(plan: Plan) -> list[tuple[int, Step]]:
    """The steps as they start, each with its number as written."""
    numbered = list(enumerate(plan, 1))
    if all(step.start is not None for step in plan):
        numbered.sort(key=lambda each: each[1].start or 0)
    return numbered


def cost_so_far(
    state: State, steps: int, time: Number, violated: Mapping[str, int] | None = None
) -> Number | None:
    if state.task.metric is None:
        return steps

    def known(fluent: Fluent) -> Quantity:
        if fluent.function == IS_VIOLATED:
            return (violated or {}).get(fluent.terms[0], 0)
        return time if fluent == TOTAL_TIME else fluent

    return state.value(replace_fluents(state.task.metric.quantity, known), {})
