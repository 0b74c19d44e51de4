"""The labelling job: quick searches on each task, and the whole portfolio where they fail."""

import time
from collections import deque
from dataclasses import replace
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.jobs.events import GRACE_SECONDS
from mcp_shared.pddl import TaskReader, read_domain
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.proving.proof import Proof
from pytyr_mcp.proving.verdict import limit_reached, refuse_durative_actions, threads_clamped
from pytyr_mcp.tools.prove_batch.labeller import Assignment, label_task
from pytyr_mcp.tools.prove_batch.schema import LABEL, BatchEnd, BatchRequest, Label, Labelled

_LONGEST_QUICK_SECONDS, _QUICK_TURNS_A_BUDGET = 0.5, 4
_REPORT_SECONDS = 0.2


def label_batch(request: BatchRequest, context: JobContext[BatchEnd]) -> BatchEnd:
    refuse_durative_actions(read_domain(request.domain))
    end = BatchEnd(findings=threads_clamped(request.effort.threads, context.cores))
    context.offer(end)
    waiting = deque(map(Assignment, request.problems))
    size = max(1, context.cores // request.effort.threads)
    share: JobContext[Proof] = JobContext(
        context.deadline,
        context.cores // size,
        context.memory_bytes // size,
        context.scratch,
        send=lambda _event: None,
    )
    work = partial(label_task, request, TaskReader(request.domain), share)
    with Pool(work, size, context.memory_bytes) as pool:
        _work_through(waiting, pool, request, context)
    return end


def _work_through(
    waiting: deque[Assignment],
    pool: Pool[Assignment, Labelled | None],
    request: BatchRequest,
    context: JobContext[BatchEnd],
) -> None:
    def fill() -> None:
        while waiting and pool.has_room:
            assignment = replace(waiting.popleft(), started=time.monotonic())
            pool.start(assignment, _allowance(assignment, request.seconds_each))

    done, next_report = request.done, 0.0
    fill()
    while pool.running:
        assignment, result = pool.collect()
        now = time.monotonic()
        spent = assignment.spent + now - assignment.started
        if not isinstance(result, Labelled) and not assignment.thorough:
            waiting.appendleft(replace(assignment, thorough=True, spent=spent))
            fill()
            continue
        fill()
        assert result
        labelled = _unfinished(assignment, result) if isinstance(result, Crash) else result
        if not labelled.resumed:
            labelled.label.seconds = round(spent, 4)
        context.deliver(labelled)
        done = min(done + 1, request.total)  # a task that is tried again comes twice
        if now >= next_report:
            next_report = now + _REPORT_SECONDS
            context.progress(f"Labelled {done:,} of {request.total:,} tasks.")


def _allowance(assignment: Assignment, budget: float) -> float:
    if assignment.thorough:
        return budget - assignment.spent + GRACE_SECONDS
    return min(_LONGEST_QUICK_SECONDS, budget / _QUICK_TURNS_A_BUDGET)


def _unfinished(assignment: Assignment, crash: Crash) -> Labelled:
    if crash.limit:
        outcome, finding = Outcome.UNKNOWN, limit_reached(crash.limit, 0)
    else:
        message = f"Proving failed: {crash.cause}."
        outcome = Outcome.ERROR
        finding = Finding.error("job_crashed", message, "Your input is not at fault.")
    return Labelled(label=Label(task=assignment.problem.name, outcome=outcome, findings=[finding]))


HANDLERS = [Handler(LABEL, label_batch)]
