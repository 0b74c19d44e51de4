"""The evidence of the searches, as a result."""

from mcp_shared.contract import Finding, Outcome
from mcp_shared.pddl import Kind, Step, Task, write_plan
from mcp_shared.pddl.formulas import json_number
from mcp_shared.planning.evidence import Evidence
from mcp_shared.processes import Limit
from pddl_mcp.explain.explanation import Explanation
from pddl_mcp.tools.generate_plan.schema import PlanResult, PlanStep


def plan_found(evidence: Evidence, warnings: list[Finding]) -> PlanResult:
    assert evidence.best
    assert evidence.finder
    plan, cost = evidence.best.plan, json_number(evidence.best.cost or 0)
    plan = [_tidied(step, evidence.task) for step in plan]
    found = f"Found a plan of {len(plan)} step{'s' * (len(plan) != 1)} and cost {cost}."
    replayed = "replayed, by code that the search shares" if evidence.caveats else "replayed"
    summary = (
        f"{found} It was {replayed}." if plan else "The goal holds already: the plan is empty."
    )
    if violated := evidence.best.violated:
        summary += f" It breaks the preferences {', '.join(violated)}."
    is_best = evidence.outcome is Outcome.OPTIMAL
    return PlanResult(
        outcome=evidence.outcome,
        verified=True,
        findings=warnings + _rejections(evidence) + evidence.caveats,
        explanation=f"{summary} {'No plan is better.' if is_best else 'A better one may exist.'}",
        plan_content=write_plan(plan),
        plan=list(map(_as_json, plan)),
        engine=evidence.finder.name,
        **evidence.best.figures,
    )


def no_plan_exists(evidence: Evidence, why: Explanation, warnings: list[Finding]) -> PlanResult:
    methods = list(evidence.deniers.values())
    reason = why.reason or "No reachable state meets the goal."
    hint = f"A plan exists if you {why.repairs[0]}." if why.repairs else "Check the start and goal."
    place = why.place or evidence.task.goal_place.locate()
    checked = "" if evidence.verified else " No second method confirmed that in time."
    return PlanResult(
        outcome=Outcome.UNSOLVABLE,
        verified=evidence.verified,
        findings=[Finding.error("unsolvable", reason, hint, **place), *warnings],
        explanation=f"No plan exists, as shown by {' and '.join(methods)}.{checked}",
        engine=methods[0],
        reason=reason,
        repairs=list(why.repairs),
    )


def nothing_known(evidence: Evidence, warnings: list[Finding], out_of_time: bool) -> PlanResult:
    retired = evidence.gave_up
    findings = [
        Finding.warning(
            "memory_limit"
            if why.limit is Limit.MEMORY or "memory" in why.reason
            else "engine_gave_up",
            f"{source.name} gave up: {why.reason.rstrip('.')}.",
        )
        for source, why in retired.items()
    ]
    for source, denial in evidence.denials.items():
        message = f"{source.name} found no plan, but that is no proof here, as {denial.doubt}."
        findings.append(Finding.warning("engine_gave_up", message))
    outcome, explanation = Outcome.UNKNOWN, "No engine found a plan, or proved that there is none."
    if out_of_time:
        explanation = "No plan was found within the time limit. One may still exist."
        hint = "Raise time_limit, or make the task smaller."
        findings.insert(0, Finding.warning("time_limit", "The time limit was reached.", hint))
    elif retired and not evidence.denials and all(why.is_fault for why in retired.values()):
        outcome, explanation = Outcome.ERROR, "Every engine failed on this task."
        findings.insert(
            0, Finding.error("engine_failed", explanation, "planner.log has their output.")
        )
    findings += _rejections(evidence) + warnings
    return PlanResult(outcome=outcome, findings=findings, explanation=explanation)


def _rejections(evidence: Evidence) -> list[Finding]:
    return [
        Finding.warning(
            "plan_rejected", f"A plan from {source.name} failed our replay and was dropped. {why}"
        )
        for source, why in evidence.rejected.items()
    ]


def _tidied(step: Step, task: Task) -> Step:
    """Engines number the steps of untimed plans, and give instant actions a duration."""
    start = step.start if task.kind is Kind.TEMPORAL else None
    duration = step.duration if task.actions[step.action].timing else None
    return Step(step.action, step.arguments, start, duration)


def _as_json(step: Step) -> PlanStep:
    start, duration = (
        None if time is None else float(time) for time in (step.start, step.duration)
    )
    return PlanStep(
        action=step.action, arguments=list(step.arguments), start=start, duration=duration
    )
