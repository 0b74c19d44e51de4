"""The proving job: read the task, search it, and check whatever the search claims."""

import time
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pages import sparing_the_answer
from mcp_shared.pages.tracing import trace_plan
from mcp_shared.pddl import Task, read_plan, read_task
from mcp_shared.processes import Crash, Race, single_report
from pytyr_mcp.proving.evidence import Evidence
from pytyr_mcp.proving.job import Effort, Proof, ProofRequest
from pytyr_mcp.proving.remarks import threads_clamped
from pytyr_mcp.proving.second_opinion import METHODS, opinion_on_small_task
from pytyr_mcp.search.engine import search
from pytyr_mcp.search.limits import refuse_durative_actions
from pytyr_mcp.search.status import Status
from pytyr_mcp.search.strategies import Strategy, glances, portfolio

_STATES_CONFIRMED_AT_A_GLANCE = 300
_LONGEST_LAG_SECONDS, _LAGS_A_BUDGET = 0.1, 12


def prove(request: ProofRequest, context: JobContext[Proof]) -> Proof:
    task, warnings = read_task(request.domain, request.problem)
    refuse_durative_actions(task)
    warnings += threads_clamped(request.effort.threads, context.cores)
    context.offer(proof := prove_task(task, warnings, request.effort, context))
    if request.traced and proof.plan:
        with sparing_the_answer():
            context.deliver(trace_plan(task, read_plan(proof.plan), context.deadline))
    return proof


def prove_task(
    task: Task, warnings: list[Finding], effort: Effort, context: JobContext[Proof]
) -> Proof:
    evidence, cores = Evidence(task, effort, warnings), min(effort.threads, context.cores)
    context.offer(evidence.proof())
    _search(evidence, cores, context)
    if evidence.needs_second_opinion:
        _seek_second_opinion(evidence, cores, context)
    return evidence.conclude()


def prove_at_a_glance(task: Task, warnings: list[Finding], effort: Effort) -> Proof | None:
    """A verified verdict from short searches in this very process, which is enough for a small
    task. They count states rather than seconds, so a task always gets the same plan."""
    evidence = Evidence(task, effort, warnings)
    for strategy, states in glances(task, evidence.seeks_optimum):
        evidence.weigh(strategy, search(task, strategy, min(states, effort.max_states)))
        if evidence.denial:
            states = min(_STATES_CONFIRMED_AT_A_GLANCE, effort.max_states)
            evidence.hear(opinion_on_small_task(task, states))
        if evidence.denial or evidence.has_plan:
            proof = evidence.conclude()
            lacks_optimum = evidence.seeks_optimum and proof.outcome is Outcome.SOLVED
            return proof if proof.verified and not lacks_optimum else None
    return None


def _search(evidence: Evidence, cores: int, context: JobContext[Proof]) -> None:
    task, max_states, started = evidence.task, evidence.effort.max_states, time.monotonic()
    # The first search has a head start, so that a small task gets the same plan every time.
    lag = min(_LONGEST_LAG_SECONDS, context.seconds_left() / _LAGS_A_BUDGET)
    with Race[Strategy](cores, context.memory_bytes, context.deadline) as race:
        for position, strategy in enumerate(portfolio(task, evidence.seeks_optimum)):
            work = partial(single_report, search, task, strategy, max_states)
            race.enter(strategy, work, strategy.share, lag=lag * bool(position))
        for strategy, claim in race.reports():
            end = claim.cause if isinstance(claim, Crash) else claim
            print(f"{time.monotonic() - started:7.3f} s  {strategy}: {end}")
            evidence.weigh(strategy, claim)
            race.withdraw(evidence.has_no_use_for)
            context.offer(evidence.proof())
        if race.contenders:
            evidence.limit = Status.OUT_OF_TIME


def _seek_second_opinion(evidence: Evidence, cores: int, context: JobContext[Proof]) -> None:
    context.progress("The search found no plan; checking that by a second method.")
    task, max_states = evidence.task, evidence.effort.max_states
    with Race[str](cores, context.memory_bytes, context.deadline) as race:
        for name, method in METHODS.items():
            race.enter(name, partial(single_report, method, task, max_states))
        for name, opinion in race.reports():
            told = opinion.cause if isinstance(opinion, Crash) else opinion and opinion.reason
            print(f"second opinion by {name}: {told or 'undecided'}")
            if opinion and not isinstance(opinion, Crash):
                evidence.hear(opinion)
                return
        evidence.limit = Status.OUT_OF_TIME if race.contenders else Status.OUT_OF_STATES
