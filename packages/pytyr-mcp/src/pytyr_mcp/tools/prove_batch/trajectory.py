"""The states along a plan, each with the cost of the rest of the plan."""

import json

from mcp_shared.pddl import Number, Plan, Task, replay
from mcp_shared.pddl.formulas import TOTAL_TIME, json_number
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.simulation.execution import Execution
from mcp_shared.pddl.simulation.faults import bind
from mcp_shared.pddl.simulation.state import State


def trajectory(task: Task, plan: Plan, optimal: bool) -> str:
    """As JSON Lines. The plan must be valid."""
    run, total = Execution(task), replay(task, plan).cost
    assert total is not None
    lines = []
    for number, step in enumerate([*plan, None]):
        state, spent = run.state, _cost_so_far(run.state, number)
        values = sorted(each for each in state.values.items() if each[0][0] in task.updated)
        record = {
            "step": number,
            "facts": sorted(show_ground(f) for f in state.facts() if f[0] in task.changing),
            "values": {show_ground(fluent): json_number(value) for fluent, value in values},
            "action": str(step) if step else None,
            "cost_to_go": None if spent is None else json_number(total - spent),
            "optimal": optimal,
        }
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
        if step:
            action, binding = bind(task, step, number + 1)
            run.commit(run.changes(action.effects, binding, step, number + 1), step, number + 1)
    return "".join(lines)


def _cost_so_far(state: State, steps: int) -> Number | None:
    if state.task.metric is None:
        return steps
    state.values[TOTAL_TIME.ground({})] = steps
    return state.value(state.task.metric.quantity, {})
