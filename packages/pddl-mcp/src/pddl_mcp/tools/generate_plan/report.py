"""The evidence of the searches, as a result."""

from dataclasses import replace

from mcp_shared.contract import Finding, Outcome
from mcp_shared.pddl import Kind, Plan, Replay, Step, write_plan
from mcp_shared.pddl.formulas import json_number
from mcp_shared.planning.evidence import Evidence
from mcp_shared.processes import Limit
from pddl_mcp.explain.demands import named
from pddl_mcp.explain.explanation import Explanation
from pddl_mcp.questions.alternatives import Alternatives
from pddl_mcp.questions.closest import changes
from pddl_mcp.tools.generate_plan.question import Question
from pddl_mcp.tools.generate_plan.schema import ListedPlan, PlanResult, PlanStep

_LOOK_AGAIN = "Check the start and goal, and any constraints or required steps."
_LESS_MAY_DO = "That suits one plan that was found; an earlier deadline may do for another."


def plan_found(
    evidence: Evidence,
    question: Question,
    verdicts: tuple[str, str] = ("A better one may exist.", "No plan is better."),
) -> PlanResult:
    """`verdicts` are what to say if it is not proved best, and if it is."""
    assert evidence.best
    assert evidence.finder
    run = question.checked(evidence.best)
    plan, cost = _tidied(run), json_number(run.cost or 0)
    found = f"Found a plan of {len(plan)} step{'s' * (len(plan) != 1)} and cost {cost}."
    replayed = "replayed, by code that the search shares" if evidence.caveats else "replayed"
    summary = (
        f"{found} It was {replayed}." if plan else "The goal holds already: the plan is empty."
    )
    if run.violated:
        summary += f" It breaks these preferences: {', '.join(run.violated)}."
    return PlanResult(
        outcome=evidence.outcome,
        verified=True,
        findings=question.warnings + _rejections(evidence) + evidence.caveats,
        explanation=f"{summary} {verdicts[evidence.outcome is Outcome.OPTIMAL]}",
        plan_content=write_plan(plan),
        plan=list(map(_as_json, plan)),
        engine=evidence.finder.name,
        **run.figures,
    )


def plans_found(first: Evidence, others: Alternatives, question: Question) -> PlanResult:
    runs = others.plans
    result = plan_found(replace(first, best=runs[0], finder=others.finder(runs[0])), question)
    result.plans = [
        ListedPlan(plan_content=write_plan(_tidied(run)), **run.figures)
        for run in map(question.checked, runs)
    ]
    if len(runs) == others.wanted:
        more = "none is cheaper than the last" if others.is_proved else "some may be cheaper"
        more = f"Of those not listed, {more}."
    elif others.is_proved:
        more = "Any other only reorders one of these, or adds steps to it."
    else:
        more = "The search for others found no more and proved nothing, so more may exist."
    result.explanation += f" plans lists {len(runs)}. {more}"
    return result


def repair_found(evidence: Evidence, old: Plan, question: Question) -> PlanResult:
    assert evidence.best
    verdicts = "A closer or cheaper one may exist.", "None is closer, or as close and cheaper."
    result, counts = plan_found(evidence, question, verdicts), changes(old, evidence.best.plan)
    told = "It keeps {kept} of the remaining steps, drops {dropped} and adds {added}."
    result.explanation += f" {told.format(**counts)}"
    if question.resumes_at:
        result.explanation += f" It resumes at time {json_number(question.resumes_at)}."
    return result.model_copy(update=counts)


def with_rules(result: PlanResult, question: Question, free: Evidence | None) -> PlanResult:
    """`free` is of the search that left out the required and forbidden steps."""
    if not question.rules:
        return result
    result.explanation += f" This speaks only of plans that keep: {named(question.rules)}."
    if free and free.best:
        costs = [json_number(free.best.cost or 0), *([] if result.cost is None else [result.cost])]
        metric = question.task.metric
        result.unconstrained_cost = (max if metric and not metric.minimize else min)(costs)
        best = "best" if free.outcome is Outcome.OPTIMAL else "best found"
        result.explanation += f" Without that, the {best} costs {result.unconstrained_cost}."
    return result


def no_plan_exists(evidence: Evidence, why: Explanation, warnings: list[Finding]) -> PlanResult:
    methods = list(evidence.deniers.values())
    reason = why.reason or "No reachable state meets the goal."
    advice = why.repairs[0] if why.repairs else why.later
    hint = f"A plan exists if you {advice}." if advice else _LOOK_AGAIN
    hint += f" {_LESS_MAY_DO}" * bool(why.later)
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


def nothing_known(
    evidence: Evidence, why_not: Explanation, warnings: list[Finding], out_of_time: bool
) -> PlanResult:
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
    if why_not.later:
        advice = f"A plan exists if you {why_not.later}. {_LESS_MAY_DO}"
        findings.append(Finding.note("later_deadline", "The deadlines may be too tight.", advice))
        explanation += f" {advice}"
    findings += _rejections(evidence) + warnings
    return PlanResult(outcome=outcome, findings=findings, explanation=explanation)


def _rejections(evidence: Evidence) -> list[Finding]:
    return [
        Finding.warning(
            "plan_rejected", f"A plan from {source.name} failed our replay and was dropped. {why}"
        )
        for source, why in evidence.rejected.items()
    ]


def _tidied(run: Replay) -> Plan:
    """Engines number the steps of untimed plans, and give instant actions a duration."""
    task = run.state.task
    return [
        Step(
            step.action,
            step.arguments,
            step.start if task.kind is Kind.TEMPORAL else None,
            step.duration if task.actions[step.action].timing else None,
        )
        for step in run.plan
    ]


def _as_json(step: Step) -> PlanStep:
    start, duration = (
        None if time is None else float(time) for time in (step.start, step.duration)
    )
    return PlanStep(
        action=step.action, arguments=list(step.arguments), start=start, duration=duration
    )
