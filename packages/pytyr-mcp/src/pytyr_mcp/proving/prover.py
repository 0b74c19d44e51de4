"""The proving job: read the task, search it, and check whatever the search claims."""

import time
from functools import partial

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Kind, Task, read_task
from pytyr_mcp.proving.evidence import Evidence
from pytyr_mcp.proving.job import Proof, ProofRequest
from pytyr_mcp.proving.second_opinion import METHODS
from pytyr_mcp.search.engine import search
from pytyr_mcp.search.race import Crash, Entrant, Race
from pytyr_mcp.search.status import Status
from pytyr_mcp.search.strategies import portfolio


def prove(request: ProofRequest, context: JobContext[Proof]) -> Proof:
    task, warnings = read_task(request.domain, request.problem)
    _refuse_durative_actions(task)
    cores = min(request.threads, context.cores)
    if cores < request.threads:
        message = f"num_threads was lowered from {request.threads} to {cores}, this call's cores."
        warnings.append(Finding.note("threads_clamped", message, path="num_threads"))
    evidence = Evidence(task, request, warnings)
    context.offer(evidence.proof())
    _search(evidence, cores, context)
    if evidence.denial:
        _seek_second_opinion(evidence, cores, context)
    return evidence.conclude()


def _refuse_durative_actions(task: Task) -> None:
    if task.kind is Kind.TEMPORAL:
        raise InvalidInput(
            *(
                Finding.error(
                    "unsupported_feature",
                    f"{action.name} is a durative action, and pytyr does not plan with time.",
                    "Write it as an :action, or give the task to a temporal planner.",
                    **action.place.locate(),
                )
                for action in task.actions.values()
                if action.timing
            )
        )


def _search(evidence: Evidence, cores: int, context: JobContext[Proof]) -> None:
    task, started = evidence.task, time.monotonic()
    entrants = [
        Entrant(each, partial(search, task, each, evidence.request.max_states), each.share)
        for each in portfolio(task, evidence.seeks_optimum)
    ]
    with Race(entrants, cores, context.deadline) as race:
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
    task, max_states = evidence.task, evidence.request.max_states
    entrants = [Entrant(name, partial(each, task, max_states)) for name, each in METHODS.items()]
    with Race(entrants, cores, context.deadline) as race:
        for name, opinion in race:
            print(f"second opinion by {name}: {opinion or 'undecided'}")
            if opinion and not isinstance(opinion, Crash):
                evidence.second_opinion = opinion
                return
