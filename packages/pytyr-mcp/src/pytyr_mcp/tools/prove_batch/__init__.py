"""`tyr.planning.prove_batch`."""

import asyncio
from collections.abc import Iterator
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import Ending
from mcp_shared.tools import Tool
from pytyr_mcp.calls.chunks import JobSeries, in_chunks
from pytyr_mcp.calls.envelope import INTERRUPTED
from pytyr_mcp.calls.host import Host, require_engine
from pytyr_mcp.calls.inputs import placing_faults
from pytyr_mcp.tools.prove_batch.folder import LabelFolder, report
from pytyr_mcp.tools.prove_batch.schema import (
    DESCRIPTION,
    LABEL,
    BatchArguments,
    BatchRequest,
    BatchResult,
    Problem,
)
from pytyr_mcp.tools.prove_batch.tasks import EarlierRun, TaskFolder


def prove_batch(host: Host) -> Tool[BatchArguments, BatchResult]:
    name, handler = BatchResult.TOOL, partial(_label, host)
    return Tool(name, DESCRIPTION, BatchArguments, BatchResult, handler, has_page=True)


async def _label(host: Host, arguments: BatchArguments) -> BatchResult:
    require_engine()
    host.locate(arguments.output_dir)
    seconds, notes = host.allow(arguments.max_time_seconds)
    problem_dir = host.find_folder(arguments.problem_dir, "problem_dir")
    jobs = JobSeries(host.config.timeout, arguments.max_total_seconds)
    tasks = await asyncio.to_thread(TaskFolder.survey, host, arguments.domain_file, problem_dir)
    earlier = None
    if arguments.resume:
        resumed = host.find_folder(arguments.resume, "resume")
        earlier = await asyncio.to_thread(EarlierRun, resumed)
        notes += earlier.findings
    request = BatchRequest(
        domain=tasks.domain,
        effort=arguments.effort,
        seconds_each=seconds,
        include_states=arguments.include_states,
        total=len(tasks.names),
    )
    folder = LabelFolder(host, arguments, tasks)
    problems = _problems(tasks, earlier, arguments.optimal)
    try:
        outcome, findings = await _label_chunks(request, problems, folder, jobs)
    except asyncio.CancelledError:
        if folder.counts:
            report(folder, Outcome.UNKNOWN, [INTERRUPTED, *_unfinished(folder, earlier, jobs)])
        raise
    unfinished = _unfinished(folder, earlier, jobs)
    return await asyncio.to_thread(report, folder, outcome, findings + notes + unfinished)


def _unfinished(folder: LabelFolder, earlier: EarlierRun | None, jobs: JobSeries) -> list[Finding]:
    names, labelled = folder.tasks.names, folder.counts.total()
    if labelled == len(names):
        return []
    # If the time ran out while verdicts were copied, the earlier run is the one to go on from.
    known = sum(map(earlier.has_verdict, names)) if earlier else 0
    fullest = earlier.folder if earlier and labelled < known else folder.run.folder
    message = f"{len(names) - labelled:,} tasks have no label yet."
    hint = jobs.how_to_go_on(fullest, has_advanced=labelled > known)
    return [Finding.warning("batch_unfinished", message, hint)]


async def _label_chunks(
    request: BatchRequest, problems: Iterator[Problem], folder: LabelFolder, jobs: JobSeries
) -> tuple[Outcome, list[Finding]]:
    notes: list[Finding] = []
    async for chunk in in_chunks(problems, lambda each: len(each.text)):
        request.problems, request.done = chunk, folder.counts.total()
        end = await jobs.run(LABEL, request, folder.receive)
        if end.answer or not (folder.counts or end.ending is Ending.DEADLINE):
            with placing_faults(domain=folder.tasks.domain_path):
                notes = end.require_answer().findings or notes
        if end.ending is not Ending.FINISHED:
            return end.outcome_without_answer, end.findings + notes
    return Outcome.OK, notes


def _problems(tasks: TaskFolder, earlier: EarlierRun | None, optimal: bool) -> Iterator[Problem]:
    if earlier is None:
        yield from (tasks.read(name, None) for name in tasks.names)
        return
    # Verdicts are copied before any search, so that neither a failure nor an interruption
    # loses one. The folder keeps the better label of a task that is then tried again.
    for name in sorted(tasks.names, key=earlier.has_verdict, reverse=True):
        yield tasks.read(name, earlier.recall(name))
    yield from (tasks.read(n, None) for n in tasks.names if earlier.may_improve(n, optimal))
