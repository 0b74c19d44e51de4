"""`tyr.planning.sample_generator`."""

import asyncio
from functools import partial
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.jobs import Ending
from mcp_shared.tools import Tool
from pytyr_mcp.calls.chunks import JobSeries
from pytyr_mcp.calls.host import Host
from pytyr_mcp.calls.inputs import placing_faults
from pytyr_mcp.calls.reports import INTERRUPTED
from pytyr_mcp.config import ROLES, Right
from pytyr_mcp.generators.catalogue import Generator, find_generator
from pytyr_mcp.generators.profile import Profile
from pytyr_mcp.tools.sample_generator.exclusion import exclude
from pytyr_mcp.tools.sample_generator.folder import SampleFolder
from pytyr_mcp.tools.sample_generator.report import report
from pytyr_mcp.tools.sample_generator.schema import (
    DESCRIPTION,
    MOST_TASKS,
    SAMPLE,
    CommandLineSampleArguments,
    SampleArguments,
    SampleEnd,
    SampleRequest,
    SampleResult,
)


def sample_generator(host: Host) -> Tool[Any, SampleResult]:
    arguments = SampleArguments if host.serving else CommandLineSampleArguments
    return Tool(
        SampleResult.TOOL,
        DESCRIPTION,
        arguments,
        SampleResult,
        partial(_sample, host),
        has_page=True,
    )


async def _sample(host: Host, arguments: SampleArguments) -> SampleResult:
    host.locate(arguments.output_dir)
    generator = find_generator(host.config.benchmark_folder, arguments.domain_name)
    request = _request(host, arguments, generator)
    folder = SampleFolder(host, arguments, generator, request.domain)
    jobs = JobSeries(host.config.timeout)
    with placing_faults(domain=generator.domain_path):
        warnings = await _exclude_folders(host, arguments, request, jobs)
    try:
        end = await jobs.run(SAMPLE, request, folder.receive)
    except asyncio.CancelledError:
        if folder.generated:  # their seeds must not be lost
            report(folder, SampleEnd(profile=Profile(), findings=[INTERRUPTED]), Outcome.UNKNOWN)
        raise
    host.on_print(end.stdout)
    with placing_faults(domain=generator.domain_path, generator=generator.path):
        summary = end.require_answer()
    summary.findings = warnings + summary.findings + end.findings
    outcome = Outcome.INVALID_INPUT if folder.invalid else Outcome.OK
    cut_short = end.ending is not Ending.FINISHED
    return await asyncio.to_thread(
        report, folder, summary, end.outcome_without_answer if cut_short else outcome
    )


async def _exclude_folders(
    host: Host, arguments: SampleArguments, request: SampleRequest, jobs: JobSeries
) -> list[Finding]:
    names = {f"exclude_dirs[{i}]": name for i, name in enumerate(arguments.exclude_dirs or ())}
    folders = {argument: host.find_folder(name, argument) for argument, name in names.items()}
    warnings = []
    for argument, folder in folders.items():
        warnings += await exclude(request, folder, argument, jobs)
    return warnings


def _request(host: Host, arguments: SampleArguments, generator: Generator) -> SampleRequest:
    if (total := arguments.count * len(arguments.configs)) > MOST_TASKS:
        message = f"The call asks for {total:,} tasks, and the limit is {MOST_TASKS:,}."
        hint = "Split it into calls with different seeds."
        raise InvalidInput(Finding.error("too_many_tasks", message, hint, path="count"))
    return SampleRequest(
        generator=generator.id,
        domain=read_input(generator.domain_path, "domain_name", errors="replace", confined=False),
        excluded=[],
        # Some generators write a solution or its cost in a comment.
        keep_comments=Right.SOLVABILITY in ROLES[host.config.role],
        seconds_each=host.config.generator_seconds,
        **arguments.model_dump(
            include={"configs", "count", "seed", "unique", "skip_trivial", "allow_invalid"}
        ),
    )
