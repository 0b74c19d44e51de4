"""The planning job: read, search, check, explain."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.tracing import trace_plan
from mcp_shared.pddl import Kind, read_task
from mcp_shared.pddl.relaxation import idle_actions
from pddl_mcp.config import Quality
from pddl_mcp.engines import enumeration
from pddl_mcp.engines.entrant import Entrant, Shares
from pddl_mcp.engines.search import Means, Search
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
    means = Means(request.own_planner, context.cores, context.memory_bytes)
    search = Search(task, request.quality, means)
    with search.race:
        for standing in search.run(deadline):
            context.offer(result := report.plan_found(standing, warnings))
            context.progress(f"Best plan so far: {len(result.plan)} steps, cost {result.cost}")
        standing, explanation = search.standing, Explanation()
        if standing.best is None and time.monotonic() < deadline:
            context.progress("No plan: finding out why")
            until = min(deadline, time.monotonic() + _SECONDS_TO_EXPLAIN[request.quality])
            for explanation in _explain_and_confirm(search, means, until):
                if standing.best is None and (standing.deniers or explanation.is_proof):
                    context.offer(report.no_plan_exists(standing, explanation, warnings))
    if standing.best:
        context.offer(result := report.plan_found(standing, warnings))
        with sparing_the_answer():
            context.deliver(trace_plan(task, standing.best.plan, context.deadline))
        return result
    if standing.deniers or explanation.is_proof:
        return report.no_plan_exists(standing, explanation, warnings)
    return report.nothing_known(standing, warnings, out_of_time=time.monotonic() >= deadline)


def _explain_and_confirm(search: Search, means: Means, until: float) -> Iterator[Explanation]:
    """The other engines race on for a second opinion while the explanation is worked out."""
    standing, race, explanation = search.standing, search.race, Explanation()
    yield explanation
    work = partial(explain, standing.task, bool(standing.deniers), replace(means, cores=1), until)
    race.admit([Entrant(_EXPLAINER, "why not", work, Shares(20), starts_programs=True)])
    kind = standing.task.kind
    if kind is Kind.NUMERIC or (kind is Kind.CLASSICAL and standing.deniers):
        race.admit([enumeration.decider(standing.task, Shares(1))])

    def share(entrant: Entrant) -> float:
        confirmed = len(standing.deniers) + explanation.is_proof > 1
        has_nothing_to_add = entrant.engine in standing.deniers or (
            confirmed and entrant.engine != _EXPLAINER
        )
        return 0 if has_nothing_to_add else entrant.shares.seeking

    race.reshare(share)
    race.until = until
    for entrant, heard in race.reports():
        standing.hear(entrant, heard)
        if standing.best:
            return
        explanation = heard if isinstance(heard, Explanation) else explanation
        race.reshare(share)
        yield explanation


HANDLERS = [Handler(PLAN, solve), Handler(MODEL, lambda request, _: model(request))]
