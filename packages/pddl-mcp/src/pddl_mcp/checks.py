"""The jobs that read and replay."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from mcp_shared.contract import Finding, InvalidInput, Outcome, did_you_mean, has_errors
from mcp_shared.pddl import Task, check_pddl, read_plan, read_task, replay
from mcp_shared.pddl.faults import unmet_parts
from mcp_shared.pddl.formulas import decimal_text, json_number
from mcp_shared.pddl.printing import group, show_ground
from mcp_shared.pddl.relaxation import idle_actions
from mcp_shared.pddl.state import State
from mcp_shared.pddl.successors import applicable
from pddl_mcp.messages import PddlRequest, ReplayRequest
from pddl_mcp.results import PddlCheck, PlanCheck, StateView

T = TypeVar("T")

MOST_FACTS = 300
MOST_LISTED = 100
_REACHABILITY_EFFORT = 20_000


def check_pddl_text(request: PddlRequest) -> PddlCheck:
    if request.problem is None:
        findings = check_pddl(request.domain)
    else:
        task, findings = read_task(request.domain, request.problem)
        findings += idle_actions(task, _REACHABILITY_EFFORT)
    outcome = Outcome.INVALID_INPUT if has_errors(findings) else Outcome.OK
    return PddlCheck(outcome=outcome, findings=findings)


def check_plan(request: ReplayRequest) -> PlanCheck:
    task, warnings = read_task(request.domain, request.problem)
    run = replay(task, read_plan(request.plan))
    findings = run.findings + warnings
    if run.fault is None:
        cost = json_number(run.cost or 0)
        return PlanCheck(
            outcome=Outcome.OK, verified=True, valid=True, cost=cost, findings=findings
        )
    unmet = _first(run.fault.unmet, MOST_LISTED, "unmet", findings)
    return PlanCheck(
        outcome=Outcome.OK,
        findings=findings,
        failed_step=run.fault.step,
        unmet=[each.condition for each in unmet],
        last_changed_by={
            each.condition: each.last_changed_by for each in unmet if each.last_changed_by
        },
    )


def inspect(request: ReplayRequest) -> StateView:
    task, warnings = read_task(request.domain, request.problem)
    shown = _predicates(task, request.predicates)
    run = replay(task, read_plan(request.plan))
    failed_step = run.fault.step if run.fault else None
    findings = (run.findings if failed_step else []) + warnings
    if failed_step:
        findings.append(
            Finding.note("stopped_early", f"This is the state in which step {failed_step} fails.")
        )
    open_goals = (each.condition for each in unmet_parts(task.goal, {}, run.state, {}))
    return StateView(
        outcome=Outcome.OK,
        failed_step=failed_step,
        facts=_first(_facts(run.state, shown), MOST_FACTS, "facts", findings),
        open_goals=_first(open_goals, MOST_LISTED, "open_goals", findings),
        applicable=_first(
            (str(step) for step, _ in applicable(run.state)), MOST_LISTED, "applicable", findings
        ),
        findings=findings,
    )


def _predicates(task: Task, asked: list[str] | None) -> set[str]:
    declared = {*task.predicates, *task.functions}
    names = [name.strip().lower() for name in asked or declared]
    faults = [
        Finding.error(
            "undeclared_predicate",
            f"The domain has no predicate or function {name}.",
            did_you_mean(name, declared),
            path=f"predicates[{index}]",
        )
        for index, name in enumerate(names)
        if name not in declared
    ]
    if faults:
        raise InvalidInput(*faults)
    return set(names)


def _facts(state: State, shown: set[str]) -> Iterator[str]:
    """What can change comes first, so that a cut list loses the least."""
    facts = sorted(fact for fact in state.facts() if fact[0] in shown)
    yield from (show_ground(fact) for fact in facts if fact[0] in state.task.changing)
    for fluent, value in sorted(state.values.items()):
        if fluent[0] in shown:
            yield group("=", show_ground(fluent), decimal_text(value))
    yield from (show_ground(fact) for fact in facts if fact[0] not in state.task.changing)


def _first(items: Iterable[T], most: int, key: str, findings: list[Finding]) -> list[T]:
    taken = list(islice(items, most + 1))
    if len(taken) > most:
        hint = "Name the predicates that you want." if key == "facts" else ""
        findings.append(Finding.note("list_cut", f"{key} shows only the first {most}.", hint))
    return taken[:most]
