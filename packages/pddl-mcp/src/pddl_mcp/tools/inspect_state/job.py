"""The job of `inspect_state`."""

from collections.abc import Iterator
from fractions import Fraction

from mcp_shared.contract import Finding, InvalidInput, Outcome, did_you_mean
from mcp_shared.jobs import Handler
from mcp_shared.pddl import Kind, Task, read_pasted_plan, read_task
from mcp_shared.pddl.formulas import decimal_text
from mcp_shared.pddl.plans import makespan
from mcp_shared.pddl.printing import group, show_ground
from mcp_shared.pddl.simulation.execution import Execution, unmet_parts
from mcp_shared.pddl.simulation.replay import replay_until
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.successors import applicable
from pddl_mcp.tools.common import MOST_LISTED, ReplayRequest, first_few
from pddl_mcp.tools.inspect_state.schema import INSPECT, StateView

MOST_FACTS = 300


def inspect(request: ReplayRequest) -> StateView:
    task, warnings = read_task(request.domain, request.problem)
    shown = _predicates(task, request.predicates)
    plan, skipped = read_pasted_plan(request.plan, task.actions)
    is_timed = task.kind is Kind.TEMPORAL
    end = makespan(plan) if is_timed else len(plan)
    time = end if request.time is None else Fraction(str(request.time))
    run = replay_until(Execution(task), plan, time)
    running = (str(s) for s in plan if (s.start or 0) <= time < (s.start or 0) + (s.duration or 0))
    failed_step = run.fault.step if run.fault else None
    findings = run.findings + skipped + warnings
    if failed_step:
        findings.append(
            Finding.note("stopped_early", f"This is the state in which step {failed_step} fails.")
        )
    open_goals = (each.condition for each in unmet_parts(task.goal, {}, run.state, {}))
    return StateView(
        outcome=Outcome.OK,
        failed_step=failed_step,
        facts=first_few(_facts(run.state, shown), MOST_FACTS, "facts", findings),
        running=first_few(running, MOST_LISTED, "running", findings)
        if is_timed and run.valid
        else None,
        open_goals=first_few(open_goals, MOST_LISTED, "open_goals", findings),
        applicable=first_few(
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


HANDLERS = [Handler(INSPECT, lambda request, _: inspect(request))]
