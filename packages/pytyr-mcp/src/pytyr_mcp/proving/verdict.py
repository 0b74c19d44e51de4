"""The verdict that the evidence supports, and the findings that go with it."""

from functools import partial

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.pddl import Task, refuse_extensions, write_plan
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import json_number
from mcp_shared.planning.evidence import EXACT, Evidence
from mcp_shared.processes import Limit
from pytyr_mcp.proving.proof import Effort, Proof, Status

_NO_SEARCH_LEFT = Finding.error(
    "engine_failed", "No search gave an answer that passed its check.", "The fault is not yours."
)


def verdict(evidence: Evidence, effort: Effort, limit: Limit | None, is_final: bool) -> Proof:
    """An error is returned, not raised, to replace what the job has offered."""
    if evidence.best:
        proof = _solved(evidence, effort)
    elif evidence.outcome is Outcome.UNSOLVABLE:
        proof = _unsolvable(evidence)
    else:
        proof = Proof(status=Status[f"OUT_OF_{(limit or Limit.TIME).name}"])
        if evidence.denials:
            message = f"pytyr found no plan, but that is no proof here, as {evidence.doubt}."
            proof.findings += [Finding.warning("rounded_denial", message, "No exact method ended.")]
    is_unproved = proof.outcome is Outcome.SOLVED and effort.optimal
    if is_final and limit and (is_unproved or proof.outcome is Outcome.UNKNOWN):
        proof.findings.insert(is_unproved, limit_reached(limit, effort.max_states))
    proof.findings += _discarded(evidence)
    if is_final and not limit and proof.outcome is Outcome.UNKNOWN:
        return Proof(outcome=Outcome.ERROR, findings=[_NO_SEARCH_LEFT, *proof.findings])
    return proof


def _solved(evidence: Evidence, effort: Effort) -> Proof:
    assert evidence.best
    assert evidence.finder
    outcome, notes = evidence.outcome if effort.optimal else Outcome.SOLVED, evidence.caveats
    if effort.optimal and outcome is Outcome.SOLVED:
        provable = cost_never_falls(evidence.task)
        notes.insert(0, not_proved_optimal(provable, evidence.doubt))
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
    alone = f"The {search} shows that there is no plan, but no second method agreed in time."
    hint = "Raise max_time_seconds and max_num_states to have it confirmed."
    ours_first = [denials[each] for each in sorted(denials, key=lambda s: s.engine != EXACT)]
    return Proof(
        outcome=Outcome.UNSOLVABLE,
        status=Status.EXHAUSTED if ours_first[-1].exhausted else Status.UNSOLVABLE,
        verified=evidence.verified,
        findings=[] if evidence.verified else [Finding.note("unconfirmed", alone, hint)],
        search=search,
        reason=ours_first[0].reason,
    )


def _discarded(evidence: Evidence) -> list[Finding]:
    reasons = {s: f"it failed: {end.reason}" for s, end in evidence.gave_up.items() if end.is_fault}
    reasons |= {s: f"its plan fails the replay: {why}" for s, why in evidence.rejected.items()}
    reasons |= dict.fromkeys(evidence.refuted, "a plan that passed its replay refutes it")
    messages = (
        f"The {s.name} was set aside, because {why.rstrip('.')}." for s, why in reasons.items()
    )
    return [Finding.warning("search_discarded", message) for message in messages]


def refuse_durative_actions(task: Task) -> None:
    refuse_extensions(task)
    if durative := [action for action in task.actions.values() if action.timing]:
        message = "{} is a durative action, and pytyr does not plan with time.".format
        hint = "Write it as an :action, or give the task to a temporal planner."
        fault = partial(Finding.error, "unsupported_feature", hint=hint)
        raise InvalidInput(*(fault(message(a.name), **a.place.locate()) for a in durative))


def limit_reached(limit: Limit, max_states: int) -> Finding:
    if limit is Limit.STATES:
        message = f"The searches reached their limit of {max_states:,} states."
        return Finding.warning("state_limit", message, "Raise max_num_states.")
    if limit is Limit.MEMORY:
        message = "The searches ran out of memory."
        return Finding.warning("memory_limit", message, "Make the task smaller.")
    message = "The time limit was reached while searching."
    return Finding.warning("time_limit", message, "Raise max_time_seconds or num_threads.")


def threads_clamped(threads: int, cores: int) -> list[Finding]:
    message = f"num_threads was lowered from {threads} to {cores}, this call's cores."
    return [Finding.note("threads_clamped", message, path="num_threads")] if cores < threads else []


def not_proved_optimal(provable: bool, doubt: str) -> Finding:
    if not provable:
        hint = "Optimality is proved only for a metric to minimize that no action can lower."
    elif doubt:
        hint = f"pytyr's proofs do not count here, as {doubt}, and our exact search did not end."
    else:
        hint = "No optimal search settled the task."
    return Finding.warning("not_proved_optimal", "The plan is valid, but may not be best.", hint)
