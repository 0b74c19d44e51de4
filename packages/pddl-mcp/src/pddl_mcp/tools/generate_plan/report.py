"""The standing of a search, as a result."""

from mcp_shared.contract import Finding, Outcome
from mcp_shared.pddl import Kind, Step, Task, write_plan
from mcp_shared.pddl.formulas import json_number
from pddl_mcp.engines.search import Standing
from pddl_mcp.explain.explanation import Explanation
from pddl_mcp.tools.generate_plan.schema import PlanResult, PlanStep


def plan_found(standing: Standing, warnings: list[Finding]) -> PlanResult:
    assert standing.best
    plan, cost = standing.best.plan, json_number(standing.best.cost or 0)
    plan = [_tidied(step, standing.task) for step in plan]
    found = f"Found a plan of {len(plan)} step{'s' * (len(plan) != 1)} and cost {cost}."
    summary = f"{found} It was replayed." if plan else "The goal holds already: the plan is empty."
    is_best = standing.outcome is Outcome.OPTIMAL
    return PlanResult(
        outcome=standing.outcome,
        verified=True,
        findings=warnings + list(standing.rejections.values()),
        explanation=f"{summary} {'No plan is better.' if is_best else 'A better one may exist.'}",
        plan_content=write_plan(plan),
        plan=list(map(_as_json, plan)),
        cost=cost,
        engine=standing.engine,
    )


def no_plan_exists(standing: Standing, why: Explanation, warnings: list[Finding]) -> PlanResult:
    methods = [*standing.deniers.values(), *(["reachability analysis"] if why.is_proof else [])]
    reason = why.reason or "No reachable state meets the goal."
    hint = f"A plan exists if you {why.repairs[0]}." if why.repairs else "Check the start and goal."
    place = why.place or standing.task.goal_place.locate()
    checked = "" if len(methods) > 1 else " No second method confirmed that in time."
    return PlanResult(
        outcome=Outcome.UNSOLVABLE,
        verified=len(methods) > 1,
        findings=[Finding.error("unsolvable", reason, hint, **place), *warnings],
        explanation=f"No plan exists, as shown by {' and '.join(methods)}.{checked}",
        engine=methods[0],
        reason=reason,
        repairs=list(why.repairs),
    )


def nothing_known(standing: Standing, warnings: list[Finding], out_of_time: bool) -> PlanResult:
    retired = standing.retirements
    findings = [
        Finding.warning(
            "memory_limit" if "memory" in why.reason else "engine_gave_up",
            f"{name} gave up: {why.reason.rstrip('.')}.",
        )
        for name, why in retired.items()
    ]
    outcome, explanation = Outcome.UNKNOWN, "No engine found a plan, or proved that there is none."
    if out_of_time:
        explanation = "No plan was found within the time limit. One may still exist."
        hint = "Raise time_limit, or make the task smaller."
        findings.insert(0, Finding.warning("time_limit", "The time limit was reached.", hint))
    elif retired and all(why.is_fault for why in retired.values()):
        outcome, explanation = Outcome.ERROR, "Every engine failed on this task."
        findings.insert(
            0, Finding.error("engine_failed", explanation, "planner.log has their output.")
        )
    findings += list(standing.rejections.values()) + warnings
    return PlanResult(outcome=outcome, findings=findings, explanation=explanation)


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
