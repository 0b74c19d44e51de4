"""The proving job, as the server sees it."""

from pydantic import BaseModel

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.jobs import Ending, Job, JobEnd
from pytyr_mcp.search.status import Status


class Effort(BaseModel):
    optimal: bool
    max_states: int
    threads: int


class ProofRequest(BaseModel):
    domain: str
    problem: str
    effort: Effort
    traced: bool = False
    """Whether to deliver the plan's trace, for its picture."""


class Proof(BaseModel):
    outcome: Outcome = Outcome.UNKNOWN
    status: Status = Status.OUT_OF_TIME
    verified: bool = False
    findings: list[Finding] = []
    search: str | None = None
    plan: str | None = None
    plan_length: int | None = None
    plan_cost: int | float | None = None
    reason: str | None = None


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
