"""The job that labels a chunk of a data set's tasks, one on each core."""

import time
from collections import deque
from dataclasses import replace

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pddl import TaskReader, read_domain
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.proving.proof import Proof
from pytyr_mcp.proving.verdict import refuse_durative_actions
from pytyr_mcp.runner import Nothing
from pytyr_mcp.tools.build_dataset.schema import LABEL_STATES, LabelRequest
from pytyr_mcp.tools.sample_generator.draws import form_function

_QUICK_PART = 0.6
_REPORT_SECONDS = 0.2


def label_states(request: LabelRequest, context: JobContext[Nothing]) -> Nothing:
    # It loads NumPy, which would slow the start of every other tool.
    from pytyr_mcp.tools.build_dataset.labeller import Assignment, Labeller, Turn

    refuse_durative_actions(domain := read_domain(request.domain))
    needs_forms = request.states != "none" and any(x.may_overlap for x in request.problems)
    share: JobContext[Proof] = JobContext(
        context.deadline, 1, context.memory_bytes // context.cores, context.scratch, _ignore
    )
    labeller = Labeller(
        request.model_copy(update={"problems": []}),
        TaskReader(request.domain),
        form_function(domain) if needs_forms else None,
        share,
    )
    quick = _QUICK_PART * request.seconds_each
    waiting = deque(Assignment(problem, Turn.QUICK, quick) for problem in request.problems)
    started, done, next_report = dict[int, float](), request.done, 0.0
    with Pool(labeller, context.cores, context.memory_bytes) as pool:

        def fill() -> None:
            while waiting and pool.has_room:
                pool.start(assignment := waiting.popleft(), assignment.allowance)
                started[assignment.problem.position] = time.monotonic()

        while waiting or pool.running:
            fill()
            assignment, result = pool.collect()
            problem, now = assignment.problem, time.monotonic()
            if isinstance(result, Crash) and assignment.turn is Turn.THOROUGH:
                outcome = Outcome.UNKNOWN if result.limit else Outcome.ERROR
                result = labeller.unlabelled(problem, outcome, f"Labelling ended: {result.cause}.")
            if result is None or isinstance(result, Crash):
                left = request.seconds_each - min(quick, now - started[problem.position])
                result = replace(assignment, turn=Turn.THOROUGH, seconds=left)
            if isinstance(result, Assignment):
                waiting.appendleft(result)
                continue
            fill()
            context.deliver(result)
            done = min(done + 1, request.total)  # a task that is tried again was counted before
            if now >= next_report:
                next_report = now + _REPORT_SECONDS
                context.progress(f"Labelled {done:,} of {request.total:,} tasks.")
    return Nothing()


def _ignore(_event: object) -> None:
    pass


HANDLERS = [Handler(LABEL_STATES, label_states)]
