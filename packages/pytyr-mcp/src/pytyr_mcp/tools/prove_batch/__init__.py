"""`tyr.planning.prove_batch`."""

import asyncio
from collections.abc import Iterator
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import Ending
from mcp_shared.tools import Tool
from pytyr_mcp.labelling.job import LABEL, BatchRequest, Problem
from pytyr_mcp.tools.host import Host, require_engine
from pytyr_mcp.tools.parcels import JobSeries, in_parcels
from pytyr_mcp.tools.placing import placing_faults
from pytyr_mcp.tools.prove_batch.earlier import EarlierRun
from pytyr_mcp.tools.prove_batch.folder import LabelFolder
from pytyr_mcp.tools.prove_batch.report import report
from pytyr_mcp.tools.prove_batch.schema import DESCRIPTION, BatchArguments, BatchResult
from pytyr_mcp.tools.prove_batch.tasks import TaskFolder
from pytyr_mcp.tools.summaries import INTERRUPTED


def prove_batch(host: Host) -> Tool[BatchArguments, BatchResult]:
    return Tool(
        BatchResult.TOOL,
        DESCRIPTION,
        BatchArguments,
        BatchResult,
        partial(_label, host),
        has_page=True,
    )


async def _label(host: Host, arguments: BatchArguments) -> BatchResult:
    require_engine()
    host.locate(arguments.output_dir)
    seconds, notes = host.allow(arguments.max_time_seconds)
    problem_dir = host.find_folder(arguments.problem_dir, "problem_dir")
    jobs = JobSeries(host.config.timeout)
    tasks = await asyncio.to_thread(TaskFolder.survey, host, arguments.domain_file, problem_dir)
    earlier = None
    if arguments.resume:
        resumed = host.find_folder(arguments.resume, "resume")
        earlier = await asyncio.to_thread(EarlierRun, resumed, arguments.optimal)
        notes += earlier.findings
    request = BatchRequest(
        domain=tasks.domain,
        effort=arguments.effort,
        seconds_each=seconds,
        include_states=arguments.include_states,
        total=len(tasks.names),
    )
    folder = LabelFolder(host, arguments, tasks)
    try:
        outcome, findings = await _label_parcels(request, _problems(tasks, earlier), folder, jobs)
    except asyncio.CancelledError:
        if folder.counts:
            report(folder, Outcome.UNKNOWN, [INTERRUPTED])
        raise
    return await asyncio.to_thread(report, folder, outcome, findings + notes)


async def _label_parcels(
    request: BatchRequest, problems: Iterator[Problem], folder: LabelFolder, jobs: JobSeries
) -> tuple[Outcome, list[Finding]]:
    notes: list[Finding] = []
    async for parcel in in_parcels(problems, lambda each: len(each.text)):
        request.problems, request.done = parcel, folder.counts.total()
        end = await jobs.run(LABEL, request, folder.receive)
        if end.answer or not folder.counts:
            with placing_faults(domain=folder.tasks.domain_path):
                notes = end.require_answer().findings or notes
        if end.ending is not Ending.FINISHED:
            return end.outcome_without_answer, end.findings + notes
    return Outcome.OK, notes


def _problems(tasks: TaskFolder, earlier: EarlierRun | None) -> Iterator[Problem]:
    if earlier is None:
        return (tasks.read(name, None) for name in tasks.names)
    # Settled tasks come first, so that a second interruption does not lose them.
    names = sorted(tasks.names, key=earlier.has_settled, reverse=True)
    return (tasks.read(name, earlier.recall(name)) for name in names)
