"""The proving job: read the task, prove it, and trace its plan."""

from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.tracing import trace_plan
from mcp_shared.pddl import read_plan, read_task
from pytyr_mcp.proving.proof import Proof
from pytyr_mcp.proving.prover import prove_task
from pytyr_mcp.proving.verdict import refuse_durative_actions, threads_clamped
from pytyr_mcp.tools.prove_solvability.schema import PROVE, ProofRequest


def prove(request: ProofRequest, context: JobContext[Proof]) -> Proof:
    task, warnings = read_task(request.domain, request.problem)
    refuse_durative_actions(task)
    warnings += threads_clamped(request.effort.threads, context.cores)
    context.offer(proof := prove_task(task, warnings, request.effort, context))
    if request.traced and proof.plan:
        with sparing_the_answer():
            context.deliver(trace_plan(task, read_plan(proof.plan), context.deadline))
    return proof


HANDLERS = [Handler(PROVE, prove)]
