"""What `prove_solvability` takes and gives."""

from pydantic import BaseModel

from mcp_shared.contract import Failure, Omittable, Outcome
from mcp_shared.jobs import Ending, Job, JobEnd
from pytyr_mcp.calls.arguments import SearchArguments, TaskArguments
from pytyr_mcp.calls.envelope import Envelope
from pytyr_mcp.proving.proof import Effort, Proof, Status

DESCRIPTION = (
    "Decide whether a classical or numeric PDDL task has a plan. outcome: solved or optimal (the "
    "plan was replayed), unsolvable (proved; see reason), or unknown (a limit came first)."
)


class ProveArguments(SearchArguments, TaskArguments):
    pass


class ProveResult(Envelope):
    TOOL = "tyr.planning.prove_solvability"
    NOT_IN_BRIEF = ("solved",)

    successful: bool = False
    solved: bool = False
    task_name: str | None = None
    task_status: str | None = None
    plan_length: int | None = None
    plan_cost: int | float | None = None
    plan: Omittable[str] = None
    reason: Omittable[str] = None
    output_dir: str | None = None
    summary_path: str | None = None
    summary_md_path: str | None = None
    task_path: str | None = None


class ProofRequest(BaseModel):
    domain: str
    problem: str
    effort: Effort
    traced: bool = False
    """Whether to deliver the plan's trace, for its picture."""


PROVE = Job("prove", ProofRequest, Proof)


def proof_of(end: JobEnd[Proof]) -> Proof:
    """What stands when a job has ended. Raises a Failure for bad input or a fault of ours."""
    proof = end.answer or Proof()
    if proof.outcome is Outcome.ERROR:
        raise Failure(Outcome.ERROR, proof.findings)
    if proof.outcome is Outcome.UNKNOWN:
        if end.outcome_without_answer is not Outcome.UNKNOWN:
            raise Failure(end.outcome_without_answer, end.findings)
        if end.ending is Ending.MEMORY:
            proof.status = Status.OUT_OF_MEMORY
    proof.findings = [*end.findings, *proof.findings]
    return proof
