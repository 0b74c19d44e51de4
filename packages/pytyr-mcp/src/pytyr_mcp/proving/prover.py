"""The proving job: read the task, search it, and check whatever the search claims."""

import time
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Task, read_task
from pytyr_mcp.pddl_files import refuse_durative_actions
from pytyr_mcp.processes import Crash, Entrant, Race
from pytyr_mcp.proving.evidence import Evidence
from pytyr_mcp.proving.job import Effort, Proof, ProofRequest
from pytyr_mcp.proving.remarks import threads_clamped
from pytyr_mcp.proving.second_opinion import METHODS, opinion_on_small_task
from pytyr_mcp.search.engine import search
from pytyr_mcp.search.status import Status
from pytyr_mcp.search.strategies import glances, portfolio

_STATES_CONFIRMED_AT_A_GLANCE = 300


def prove(request: ProofRequest, context: JobContext[Proof]) -> Proof:
    task, warnings = read_task(request.domain, request.problem)
    refuse_durative_actions(task)
    warnings += threads_clamped(request.effort.threads, context.cores)
    return prove_task(task, warnings, request.effort, context)


def prove_task(
    task: Task, warnings: list[Finding], effort: Effort, context: JobContext[Proof]
) -> Proof:
    evidence, cores = Evidence(task, effort, warnings), min(effort.threads, context.cores)
    context.offer(evidence.proof())
    _search(evidence, cores, context)
    if evidence.denial:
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
            evidence.second_opinion = opinion_on_small_task(task, states)
        if evidence.denial or evidence.has_plan:
            proof = evidence.conclude()
            lacks_optimum = evidence.seeks_optimum and proof.outcome is Outcome.SOLVED
            return proof if proof.verified and not lacks_optimum else None
    return None


def _search(evidence: Evidence, cores: int, context: JobContext[Proof]) -> None:
    task, started = evidence.task, time.monotonic()
    entrants = [
        Entrant(each, partial(search, task, each, evidence.effort.max_states), each.share)
        for each in portfolio(task, evidence.seeks_optimum)
    ]
    with Race(entrants, cores, context.memory_bytes, context.deadline) as race:
        for strategy, claim in race:
            end = (
                claim.cause
                if isinstance(claim, Crash)
                else f"{claim.status}, {claim.states} states"
            )
            print(f"{time.monotonic() - started:7.3f} s  {strategy}: {end}")
            evidence.weigh(strategy, claim)
            race.withdraw(evidence.has_no_use_for)
            context.offer(evidence.proof())
        if race.unfinished:
            evidence.limit = Status.OUT_OF_TIME


def _seek_second_opinion(evidence: Evidence, cores: int, context: JobContext[Proof]) -> None:
    context.progress("The search found no plan; checking that by a second method.")
    task, max_states = evidence.task, evidence.effort.max_states
    entrants = [Entrant(name, partial(each, task, max_states)) for name, each in METHODS.items()]
    with Race(entrants, cores, context.memory_bytes, context.deadline) as race:
        for name, opinion in race:
            print(f"second opinion by {name}: {opinion or 'undecided'}")
            if opinion and not isinstance(opinion, Crash):
                evidence.second_opinion = opinion
                return
        evidence.limit = Status.OUT_OF_TIME if race.unfinished else Status.OUT_OF_STATES
