"""Racing the searches on one task, and having a second method confirm that it has no plan."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Task
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.planning import pytyr_adapter
from mcp_shared.planning.claims import OUT_OF_STATES, Claim, Found, GaveUp
from mcp_shared.planning.evidence import Evidence
from mcp_shared.planning.exact_search import exact_search, unreachable_goal
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.processes import Crash, Limit, Race
from pytyr_mcp.proving.proof import Effort, Proof, Status
from pytyr_mcp.proving.verdict import verdict
from pytyr_mcp.search.portfolio import (
    OwnMethod,
    Strategy,
    optimal_search,
    portfolio,
    quick_searches,
)
from pytyr_mcp.search.width import search_by_width

_STATES_CONFIRMED_QUICKLY = 300
_LONGEST_LAG_SECONDS, _LAGS_A_BUDGET = 0.1, 12
_SLIGHT_EFFORT, _GREAT_EFFORT = 20_000, 5_000_000
_EXACT_SEARCH = Strategy(OwnMethod.EXACT, share=6)
_REACHABILITY = Strategy(OwnMethod.REACHABILITY, share=6)


def prove_task(
    task: Task, warnings: list[Finding], effort: Effort, context: JobContext[Proof]
) -> Proof:
    prover = _Prover(task, warnings, effort)
    context.offer(prover.proof())
    strategies = portfolio(task, prover.seeks_optimum)
    if prover.given.doubt(plan_steps=0 if prover.seeks_optimum else None):
        strategies.insert(1, _EXACT_SEARCH)
    prover.race(strategies, context)
    return prover.conclude(context)


def prove_in_turn(task: Task, effort: Effort, context: JobContext[Proof]) -> Proof:
    """One search after another, so that the plan does not depend on which is the quicker."""
    prover = _Prover(task, [], effort)
    strategies = sorted(portfolio(task, optimal=False), key=lambda each: -each.share)
    if prover.given.doubt(plan_steps=0 if prover.seeks_optimum else None):
        strategies.append(_EXACT_SEARCH)
    elif prover.seeks_optimum:
        strategies.append(optimal_search(task))
    for strategy in strategies:
        part = 1 if strategy is strategies[-1] else 1 / 4 if prover.seeks_optimum else 1 / 2
        until = time.monotonic() + part * context.seconds_left()
        prover.race([strategy], replace(context, deadline=until))
    return prover.conclude(context)


def prove_quickly(
    task: Task,
    warnings: list[Finding],
    effort: Effort,
    searches: Iterable[tuple[Strategy, int]] | None = None,
) -> Proof | None:
    """A verified verdict from short searches in this very process, which is enough for a small
    task. They count states rather than seconds, so a task always gets the same plan."""
    prover = _Prover(task, warnings, effort)
    evidence = prover.evidence
    for strategy, states in searches or quick_searches(task, prover.seeks_optimum):
        prover.run(strategy, states)
        if evidence.denials or evidence.doubt:
            prover.run(_EXACT_SEARCH, _STATES_CONFIRMED_QUICKLY)
        if evidence.denials or evidence.best:
            lacks_optimum = prover.seeks_optimum and evidence.outcome is Outcome.SOLVED
            return prover.proof() if evidence.verified and not lacks_optimum else None
    return None


class _Prover:
    def __init__(self, task: Task, warnings: list[Finding], effort: Effort) -> None:
        self.evidence, self.given = Evidence(task), EngineTask.of(task)
        self.seeks_optimum = effort.optimal and cost_never_falls(task)
        self.limit: Limit | None = None
        self._warnings, self._effort = warnings, effort
        self._ended: set[Strategy] = set()
        self._spent: set[str] = set()

    def proof(self, is_final: bool = False) -> Proof:
        proof = verdict(self.evidence, self._effort, self.limit, is_final)
        proof.findings += self._warnings
        return proof

    def conclude(self, context: JobContext[Proof]) -> Proof:
        if self.evidence.denials or self.evidence.doubt or not self.limit:
            self.race([_EXACT_SEARCH, _REACHABILITY], context)
        return self.proof(is_final=True)

    def run(self, strategy: Strategy, states: int) -> None:
        for claim in self._claims(strategy, min(states, self._effort.max_states)):
            self._add(strategy, claim)

    def race(self, strategies: Iterable[Strategy], context: JobContext[Proof]) -> None:
        cores, started = min(self._effort.threads, context.cores), time.monotonic()
        # The first search has a head start, so that a small task gets the same plan every time.
        lag = min(_LONGEST_LAG_SECONDS, context.seconds_left() / _LAGS_A_BUDGET)
        with Race[Strategy](cores, context.memory_bytes, context.deadline) as race:
            for position, strategy in enumerate(strategies):
                work = partial(self._claims, strategy, self._effort.max_states)
                race.enter(strategy, work, strategy.share, lag=lag * bool(position))
            race.withdraw(self._has_no_use_for)
            for strategy, report in race.reports():
                claim = GaveUp.of(report) if isinstance(report, Crash) else report
                end = Status.SOLVED if isinstance(claim, Found) else claim.reason
                print(f"{time.monotonic() - started:7.3f} s  {strategy.source.name}: {end}")
                self._add(strategy, claim)
                race.withdraw(self._has_no_use_for)
                context.offer(self.proof())
            if race.contenders:
                self.limit = Limit.TIME

    def _claims(self, strategy: Strategy, states: int) -> Iterator[Claim]:
        task, method = self.evidence.task, strategy.method
        if method is OwnMethod.WIDTH:
            yield search_by_width(self.given, states)
        elif isinstance(method, pytyr_adapter.Algorithm):
            yield pytyr_adapter.search(self.given, method, states, bool(strategy.grounded))
        elif method is OwnMethod.REACHABILITY:
            yield from unreachable_goal(task, _GREAT_EFFORT)
        else:  # a missing fact is the more telling reason, so it is looked for first
            denial = list(unreachable_goal(task, _SLIGHT_EFFORT))
            yield from denial or exact_search(task, states, optimise=self.seeks_optimum)

    def _add(self, strategy: Strategy, claim: Claim) -> None:
        self.evidence.add(strategy.source, claim)
        self._ended.add(strategy)
        if isinstance(claim, GaveUp) and claim.limit:
            self.limit = claim.limit
        # Lifted or grounded, the method would come to the same end.
        if claim == OUT_OF_STATES or (isinstance(claim, Found) and claim.doubt):
            self._spent.add(strategy.method)

    def _has_no_use_for(self, strategy: Strategy) -> bool:
        evidence = self.evidence
        if strategy in self._ended or strategy.method in self._spent:
            return True
        if strategy.source.engine in evidence.deniers:
            return True
        may_prove = self.seeks_optimum and strategy.method.is_optimal
        return bool(evidence.best) and (evidence.outcome is Outcome.OPTIMAL or not may_prove)
