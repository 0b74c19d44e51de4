"""The label of one task. It runs in a process of a Pool."""

from dataclasses import dataclass, replace
from hashlib import sha256

from mcp_shared.contract import Failure, Outcome
from mcp_shared.files import read_input
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Task, read_plan, read_task
from pytyr_mcp.labelling.earlier import carry_over
from pytyr_mcp.labelling.job import BatchRequest, Label, Labelled
from pytyr_mcp.labelling.trajectory import trajectory
from pytyr_mcp.pddl_files import placed
from pytyr_mcp.proving.job import Proof
from pytyr_mcp.proving.prover import prove_at_a_glance, prove_task


@dataclass(frozen=True)
class Assignment:
    name: str
    earlier: Label | None = None
    thorough: bool = False
    """Whether to run the whole portfolio, after a glance has failed."""
    spent: float = 0
    started: float = 0


def label_task(
    request: BatchRequest, context: JobContext[Proof], assignment: Assignment
) -> Labelled | None:
    """None when the task needs a thorough turn."""
    path = request.folder / assignment.name
    try:
        labelled = _label(request, context, assignment)
    except Failure as failure:
        label = Label(task=assignment.name, outcome=failure.outcome, findings=failure.findings)
        labelled = Labelled(label=label)
    if labelled:
        label = labelled.label
        label.findings = placed(label.findings, domain=request.domain_path, problem=path)
    return labelled


def _label(
    request: BatchRequest, context: JobContext[Proof], assignment: Assignment
) -> Labelled | None:
    problem = read_input(request.folder / assignment.name, "problem_dir", errors="replace")
    digest = sha256(f"{request.domain}\0{problem}".encode()).hexdigest()
    task, warnings = read_task(request.domain, problem)
    if (earlier := assignment.earlier) and request.resume:
        carried = carry_over(earlier, task, request.resume) if earlier.sha256 == digest else None
        if carried:
            return _with_states(carried, task, request)
    if assignment.thorough:
        deadline = assignment.started + request.seconds_each - assignment.spent
        proof = prove_task(task, warnings, request.effort, replace(context, deadline=deadline))
    elif glimpsed := prove_at_a_glance(task, warnings, request.effort):
        proof = glimpsed
    else:
        return None
    label = Label(
        task=assignment.name,
        outcome=proof.outcome,
        verified=proof.verified,
        cost=proof.plan_cost,
        length=proof.plan_length,
        reason=proof.reason,
        findings=proof.findings,
        sha256=digest,
    )
    return _with_states(Labelled(label=label, plan=proof.plan), task, request)


def _with_states(labelled: Labelled, task: Task, request: BatchRequest) -> Labelled:
    if request.include_states and labelled.plan is not None:
        optimal = labelled.label.outcome is Outcome.OPTIMAL
        labelled.states = trajectory(task, read_plan(labelled.plan), optimal)
    return labelled
