"""The planning job: read, search, check, explain."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.tracing import trace_plan
from mcp_shared.pddl import read_task
from mcp_shared.pddl.analysis.relaxation import idle_actions
from mcp_shared.planning.claims import NoPlan
from mcp_shared.planning.evidence import EXACT, Source
from pddl_mcp.config import Quality
from pddl_mcp.engines.portfolio import REACHABILITY, enumeration
from pddl_mcp.engines.race import Search, Shares
from pddl_mcp.engines.search import Planner, Resources
from pddl_mcp.explain.explanation import Explanation, explain
from pddl_mcp.tools.generate_plan import report
from pddl_mcp.tools.generate_plan.modelling.job import model
from pddl_mcp.tools.generate_plan.modelling.schema import MODEL
from pddl_mcp.tools.generate_plan.schema import PLAN, PlanRequest, PlanResult

_SECONDS_TO_EXPLAIN = {Quality.FAST: 0.5, Quality.BALANCED: 4, Quality.OPTIMAL: 10}
_SECONDS_TO_ANSWER = 0.05
_REACHABILITY_EFFORT = 1000
_EXPLAINER = "explainer"


def solve(request: PlanRequest, context: JobContext[PlanResult]) -> PlanResult:
    task, warnings = read_task(request.domain, request.problem)
    warnings += idle_actions(task, _REACHABILITY_EFFORT)
    context.offer(PlanResult(outcome=Outcome.UNKNOWN, findings=warnings))
    context.progress(f"Searching: a {task.kind} task with {len(task.objects)} objects")
    deadline = context.deadline - _SECONDS_TO_ANSWER
    resources = Resources(request.own_planner, context.cores, context.memory_bytes)
    planner = Planner(task, request.quality, resources)
    with planner.race:
        for evidence in planner.run(deadline):
            context.offer(result := report.plan_found(evidence, warnings))
            context.progress(f"Best plan so far: {len(result.plan)} steps, cost {result.cost}")
        evidence, explanation = planner.evidence, Explanation()
        if evidence.best is None and time.monotonic() < deadline:
            context.progress("No plan: finding out why")
            until = min(deadline, time.monotonic() + _SECONDS_TO_EXPLAIN[request.quality])
            for explanation in _explain_and_confirm(planner, resources, until):
                if evidence.outcome is Outcome.UNSOLVABLE:
                    context.offer(report.no_plan_exists(evidence, explanation, warnings))
    if evidence.best:
        context.offer(result := report.plan_found(evidence, warnings))
        with sparing_the_answer():
            context.deliver(trace_plan(task, evidence.best.plan, context.deadline))
        return result
    if evidence.outcome is Outcome.UNSOLVABLE:
        return report.no_plan_exists(evidence, explanation, warnings)
    return report.nothing_known(evidence, warnings, out_of_time=time.monotonic() >= deadline)


def _explain_and_confirm(
    planner: Planner, resources: Resources, until: float
) -> Iterator[Explanation]:
    """The other engines race on to confirm a denial while the explanation is worked out."""
    evidence, race, explanation = planner.evidence, planner.race, Explanation()
    yield explanation
    is_proved = evidence.outcome is Outcome.UNSOLVABLE
    work = partial(explain, evidence.task, is_proved, replace(resources, cores=1), until)
    race.admit([Search(_EXPLAINER, "why not", work, Shares(20), starts_programs=True)])
    if is_proved:
        race.withdraw(lambda search: search.engine == EXACT)
        race.admit(enumeration(evidence.task, Shares(1)))

    def share(search: Search) -> float:
        is_confirmed = evidence.verified and search.engine != _EXPLAINER
        return 0 if is_confirmed or search.engine in evidence.deniers else search.shares.seeking

    race.reshare(share)
    race.until = until
    for search, heard in race.reports():
        if not isinstance(heard, Explanation):
            planner.add(search, heard)
        elif (explanation := heard).is_proof:
            evidence.add(Source(REACHABILITY, REACHABILITY), NoPlan(heard.reason))
        if evidence.best:
            return
        race.reshare(share)
        yield explanation


HANDLERS = [Handler(PLAN, solve), Handler(MODEL, lambda request, _: model(request))]
