"""The label of one task, and the states along its plan. It runs in a process of a Pool."""

import json
from dataclasses import dataclass, replace
from hashlib import sha256

from mcp_shared.contract import Failure, InvalidInput, Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Plan, Task, TaskReader, read_plan, replay, write_plan
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import json_number
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.simulation.execution import Execution, bind
from mcp_shared.pddl.simulation.replay import cost_so_far
from pytyr_mcp.proving.proof import Proof
from pytyr_mcp.proving.prover import prove_quickly, prove_task
from pytyr_mcp.proving.verdict import not_proved_optimal
from pytyr_mcp.tools.prove_batch.schema import BatchRequest, Label, Labelled, Problem


@dataclass(frozen=True)
class Assignment:
    problem: Problem
    thorough: bool = False
    """Whether to run the whole portfolio, after the quick searches have failed."""
    spent: float = 0
    started: float = 0


def label_task(
    request: BatchRequest, reader: TaskReader, context: JobContext[Proof], assignment: Assignment
) -> Labelled | None:
    """None when the task needs a thorough turn."""
    try:
        return _label(request, reader, context, assignment)
    except Failure as failure:
        name = assignment.problem.name
        return Labelled(label=Label(task=name, outcome=failure.outcome, findings=failure.findings))


def _label(
    request: BatchRequest, reader: TaskReader, context: JobContext[Proof], assignment: Assignment
) -> Labelled | None:
    problem = assignment.problem
    if problem.faults:
        raise InvalidInput(*problem.faults)
    digest = sha256(f"{request.domain}\0{problem.text}".encode()).hexdigest()
    task, warnings = reader.read(problem.text)
    earlier = problem.earlier
    if earlier and earlier.label.sha256 == digest and (carried := _carry_over(earlier, task)):
        label, doubt = carried.label, not_proved_optimal(cost_never_falls(task), "")
        is_unproved = request.effort.optimal and label.outcome is Outcome.SOLVED
        if is_unproved and all(each.code != doubt.code for each in label.findings):
            label.findings.insert(0, doubt)
        return _completed(carried, task, request)
    if assignment.thorough:
        deadline = assignment.started + request.seconds_each - assignment.spent
        proof = prove_task(task, warnings, request.effort, replace(context, deadline=deadline))
    elif quick := prove_quickly(task, warnings, request.effort):
        proof = quick
    else:
        return None
    label = Label(
        task=problem.name,
        outcome=proof.outcome,
        verified=proof.verified,
        cost=proof.plan_cost,
        length=proof.plan_length,
        reason=proof.reason,
        findings=proof.findings,
        sha256=digest,
    )
    return _completed(Labelled(label=label, plan=proof.plan), task, request)


def _carry_over(earlier: Labelled, task: Task) -> Labelled | None:
    """None if the label's plan is gone or no longer bears it out."""
    label = earlier.label
    if not label.outcome.is_answer:
        return Labelled(label=label, resumed=True)
    if earlier.plan is None:
        return None
    try:
        plan = read_plan(earlier.plan)
    except InvalidInput:
        return None
    cost = replay(task, plan).cost
    if cost is None or (json_number(cost), len(plan)) != (label.cost, label.length):
        return None
    return Labelled(label=label, plan=write_plan(plan), resumed=True)


def _completed(labelled: Labelled, task: Task, request: BatchRequest) -> Labelled:
    labelled.objects = len(task.objects)
    labelled.maximises = bool(task.metric and not task.metric.minimize)
    if request.include_states and labelled.plan is not None:
        optimal = labelled.label.outcome is Outcome.OPTIMAL
        labelled.states = trajectory(task, read_plan(labelled.plan), optimal)
    return labelled


def trajectory(task: Task, plan: Plan, optimal: bool) -> str:
    """As JSON Lines. The plan must be valid."""
    run, total = Execution(task), replay(task, plan).cost
    assert total is not None
    lines = []
    for number, step in enumerate([*plan, None]):
        state, spent = run.state, cost_so_far(run.state, number, number)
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
