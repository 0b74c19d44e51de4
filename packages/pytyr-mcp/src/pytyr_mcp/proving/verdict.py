"""The verdict that the evidence supports, in this server's terms."""

from mcp_shared.contract import Finding, Outcome
from mcp_shared.pddl import write_plan
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import json_number
from mcp_shared.planning.evidence import EXACT, Evidence
from mcp_shared.processes import Limit
from pytyr_mcp.proving import findings
from pytyr_mcp.proving.proof import Effort, Proof, Status


def verdict(evidence: Evidence, effort: Effort, limit: Limit | None, is_final: bool) -> Proof:
    """An error is returned, not raised, to replace what the job has offered."""
    if evidence.best:
        proof = _solved(evidence, effort)
    elif evidence.outcome is Outcome.UNSOLVABLE:
        proof = _unsolvable(evidence)
    else:
        proof = Proof(status=Status[f"OUT_OF_{(limit or Limit.TIME).name}"])
        proof.findings += [findings.doubted_denial(evidence.doubt)] if evidence.denials else []
    is_unproved = proof.outcome is Outcome.SOLVED and effort.optimal
    if is_final and limit and (is_unproved or proof.outcome is Outcome.UNKNOWN):
        proof.findings.insert(is_unproved, findings.limit_reached(limit, effort.max_states))
    proof.findings += _discarded(evidence)
    if is_final and not limit and proof.outcome is Outcome.UNKNOWN:
        return Proof(outcome=Outcome.ERROR, findings=[findings.no_search_left(), *proof.findings])
    return proof


def _solved(evidence: Evidence, effort: Effort) -> Proof:
    assert evidence.best
    assert evidence.finder
    outcome, notes = evidence.outcome if effort.optimal else Outcome.SOLVED, evidence.caveats
    if effort.optimal and outcome is Outcome.SOLVED:
        provable = cost_never_falls(evidence.task)
        notes.insert(0, findings.not_proved_optimal(provable, evidence.doubt))
    return Proof(
        outcome=outcome,
        status=Status.SOLVED,
        verified=True,
        findings=notes,
        search=evidence.finder.name,
        plan=write_plan(evidence.best.plan),
        plan_length=len(evidence.best.plan),
        plan_cost=json_number(evidence.best.cost or 0),
    )


def _unsolvable(evidence: Evidence) -> Proof:
    """Our own methods give the more telling reason."""
    denials, search = evidence.denials, next(iter(evidence.deniers.values()))
    ours_first = [denials[each] for each in sorted(denials, key=lambda s: s.engine != EXACT)]
    return Proof(
        outcome=Outcome.UNSOLVABLE,
        status=Status.EXHAUSTED if ours_first[-1].exhausted else Status.UNSOLVABLE,
        verified=evidence.verified,
        findings=[] if evidence.verified else [findings.unconfirmed(search)],
        search=search,
        reason=ours_first[0].reason,
    )


def _discarded(evidence: Evidence) -> list[Finding]:
    reasons = {s: f"it failed: {end.reason}" for s, end in evidence.gave_up.items() if end.is_fault}
    reasons |= {s: f"its plan fails the replay: {why}" for s, why in evidence.rejected.items()}
    reasons |= dict.fromkeys(evidence.refuted, "a plan that passed its replay refutes it")
    return [findings.discarded(source.name, why) for source, why in reasons.items()]
