"""The planning job: read, search, check, explain."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import inf

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.tracing import trace_plan
from mcp_shared.pddl import Kind, Plan, Replay, read_plan
from mcp_shared.planning.claims import Found, LowerBound, NoPlan
from mcp_shared.planning.evidence import EXACT, Evidence, Source
from pddl_mcp.config import Quality
from pddl_mcp.engines.portfolio import REACHABILITY, enumeration
from pddl_mcp.engines.race import Search, Shares
from pddl_mcp.engines.search import Planner, Resources
from pddl_mcp.explain.deadlines import deadlines_of
from pddl_mcp.explain.explanation import Explanation, explain
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.questions.alternatives import Alternatives
from pddl_mcp.questions.closest import Closest
from pddl_mcp.tools.generate_plan import report
from pddl_mcp.tools.generate_plan.modelling.job import model
from pddl_mcp.tools.generate_plan.modelling.schema import MODEL
from pddl_mcp.tools.generate_plan.question import Question
from pddl_mcp.tools.generate_plan.schema import PLAN, PlanRequest, PlanResult

_SECONDS_TO_EXPLAIN = {Quality.FAST: 0.5, Quality.BALANCED: 4, Quality.OPTIMAL: 10}
_SECONDS_AFTER_THE_CAUSE = {Quality.FAST: 0.06, Quality.BALANCED: inf, Quality.OPTIMAL: inf}
_SECONDS_TO_ANSWER = 0.05
_SECONDS_TO_IMPROVE_WITHOUT_RULES = {Quality.FAST: 0, Quality.BALANCED: 1, Quality.OPTIMAL: inf}
_EXPLAINER = "explainer"


def solve(request: PlanRequest, context: JobContext[PlanResult]) -> PlanResult:
    return _Planning(request, context).answer()


class _Planning:
    def __init__(self, request: PlanRequest, context: JobContext[PlanResult]) -> None:
        self.request, self.context, self.question = request, context, Question(request)
        resources = Resources(request.own_planner, context.cores, context.memory_bytes)
        self.oracle = Oracle(resources, context.deadline - _SECONDS_TO_ANSWER)
        self.free: Evidence | None = None
        """Of the search without the required and forbidden steps."""
        self.result = PlanResult(outcome=Outcome.UNKNOWN, findings=self.question.warnings)

    def answer(self) -> PlanResult:
        request, context, task = self.request, self.context, self.question.task
        context.offer(self.result)
        context.progress(f"Searching: a {task.kind} task with {len(task.objects)} objects")
        if request.old_plan:
            best = self._repair(read_plan(request.old_plan.steps))
        else:
            evidence = self._search(request.quality)
            best = self._list_plans(evidence) if request.count and evidence.best else evidence.best
        if best:
            with sparing_the_answer():
                context.deliver(trace_plan(task, best.plan, context.deadline))
        return self.result

    def _offer(self, result: PlanResult) -> None:
        self.result = report.with_rules(result, self.question, self.free)
        self.context.offer(self.result)
        if result.outcome.is_answer:
            self.context.progress(f"Best plan so far: {len(result.plan)} steps, cost {result.cost}")

    def _search(self, quality: Quality) -> Evidence:
        """Offers a plan, or the reason that there is none."""
        question, request, deadline = self.question, self.request, self.oracle.until
        planner = Planner(question.compiled, quality, self.oracle.resources)
        evidence, explanation = planner.evidence, Explanation()
        if question.rules and not request.old_plan:
            self._search_without_rules(evidence)
        halfway = deadline - self.oracle.seconds_left / 2
        with planner.race:
            is_settled = evidence.outcome is Outcome.OPTIMAL
            for _ in () if is_settled else planner.run(deadline - self._time_for_advice()):
                self._offer(report.plan_found(evidence, question))
                if (request.count or 1) > 1:
                    planner.race.until = min(planner.race.until, halfway)
            if evidence.best is None and time.monotonic() < deadline:
                self.context.progress("No plan: finding out why")
                until = min(deadline, time.monotonic() + _SECONDS_TO_EXPLAIN[request.quality])
                for explanation in _explain_and_confirm(
                    planner, question, self.oracle.resources, until
                ):
                    if explanation.names_cause and evidence.verified:
                        soon = time.monotonic() + _SECONDS_AFTER_THE_CAUSE[request.quality]
                        planner.race.until = min(planner.race.until, soon)
                    if evidence.outcome is Outcome.UNSOLVABLE:
                        self._offer(report.no_plan_exists(evidence, explanation, question.warnings))
        if evidence.best:
            if not request.old_plan:
                self._offer(report.plan_found(evidence, question))
        elif evidence.outcome is Outcome.UNSOLVABLE:
            self._offer(report.no_plan_exists(evidence, explanation, question.warnings))
        else:
            out_of_time = time.monotonic() >= deadline
            self._offer(report.nothing_known(evidence, explanation, question.warnings, out_of_time))
        return evidence

    def _time_for_advice(self) -> float:
        """Deadlines that are too tight are seldom proved so. Later ones are tried near the end."""
        task, is_hurried = self.question.task, self.request.quality is Quality.FAST
        if is_hurried or task.kind is not Kind.TEMPORAL or not deadlines_of(task):
            return 0
        return min(_SECONDS_TO_EXPLAIN[self.request.quality], self.oracle.seconds_left / 5)

    def _search_without_rules(self, evidence: Evidence) -> None:
        """Its plan may keep the rules too. If it is proved best, none that does is better."""
        improving = _SECONDS_TO_IMPROVE_WITHOUT_RULES[self.request.quality]
        self.free = free = self.oracle.ask(self.question.task, improving=improving, share=0.4)
        if free.best and free.finder:
            if free.outcome is Outcome.OPTIMAL:
                evidence.add(
                    Source(free.finder.engine, "without the rules"), LowerBound(free.best.cost or 0)
                )
            if all(rule.is_kept_by(free.best.plan) for rule in self.question.rules):
                evidence.add(free.finder, Found(free.best.plan))

    def _list_plans(self, first: Evidence) -> Replay:
        others = Alternatives(first, self.request.count or 1, self.request.quality, self.oracle)

        def offer() -> None:
            self._offer(report.plans_found(first, others, self.question))

        offer()
        for _ in others.search():
            offer()
        offer()
        return others.plans[0]

    def _repair(self, old: Plan) -> Replay | None:
        closest = Closest(self.question.compiled, old, self.question.resumes_at)
        if not closest.best:
            afresh = self._search(Quality.FAST)
            if not (afresh.best and afresh.finder):
                return None
            closest.offer(afresh.best.plan, afresh.finder)

        def offer() -> None:
            self._offer(report.repair_found(closest.evidence, old, self.question))

        offer()
        for _ in closest.improve(self.request.quality, self.oracle):
            offer()
        offer()
        return closest.best


def _explain_and_confirm(
    planner: Planner, question: Question, resources: Resources, until: float
) -> Iterator[Explanation]:
    """The other engines race on to confirm a denial while the explanation is worked out."""
    evidence, race, explanation = planner.evidence, planner.race, Explanation()
    yield explanation
    is_proved = evidence.outcome is Outcome.UNSOLVABLE
    work = partial(
        explain, question.task, is_proved, replace(resources, cores=1), until, question.rules
    )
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
        # Kairos confirms a temporal denial at once or never.
        is_denied = evidence.outcome is Outcome.UNSOLVABLE and evidence.task.kind is Kind.TEMPORAL
        if evidence.best or (explanation.is_last and is_denied):
            return
        race.reshare(share)
        yield explanation


HANDLERS = [Handler(PLAN, solve), Handler(MODEL, lambda request, _: model(request))]
