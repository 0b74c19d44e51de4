"""`tyr.planning.sample_generator`."""

import asyncio
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.jobs import Ending
from mcp_shared.tools import Tool
from pytyr_mcp.calls.chunks import JobSeries, in_chunks
from pytyr_mcp.calls.envelope import INTERRUPTED
from pytyr_mcp.calls.host import Host
from pytyr_mcp.calls.inputs import placing_faults, problems_under
from pytyr_mcp.config import ROLES, Right
from pytyr_mcp.generators.catalogue import Generator, find_generator
from pytyr_mcp.tools.sample_generator.checkpoint import go_on_from, save_checkpoint
from pytyr_mcp.tools.sample_generator.folder import SampleFolder, report
from pytyr_mcp.tools.sample_generator.schema import (
    DESCRIPTION,
    FORMS,
    MOST_TASKS,
    SAMPLE,
    CommandLineSampleArguments,
    FormsRequest,
    SampleArguments,
    SampleEnd,
    SampleRequest,
    SampleResult,
)


def sample_generator(host: Host) -> Tool[Any, SampleResult]:
    arguments = SampleArguments if host.serving else CommandLineSampleArguments
    name, handler = SampleResult.TOOL, partial(_sample, host)
    return Tool(name, DESCRIPTION, arguments, SampleResult, handler, has_page=True)


async def _sample(host: Host, arguments: SampleArguments) -> SampleResult:
    host.locate(arguments.output_dir)
    generator = find_generator(host.config.benchmark_folder, arguments.domain_name)
    request = _request(host, arguments, generator)
    folder = SampleFolder(host, arguments, generator, request.domain)
    jobs = JobSeries(host.config.timeout, arguments.max_total_seconds)
    with placing_faults(domain=generator.domain_path):
        warnings = await _exclude_folders(host, arguments, request, jobs)
    if arguments.resume:
        earlier = host.find_folder(arguments.resume, "resume")
        await asyncio.to_thread(go_on_from, earlier, folder, request)
    copied = len(folder.items)
    try:
        end = await jobs.run(SAMPLE, request, folder.receive)
    except asyncio.CancelledError:
        if folder.generated:  # their seeds must not be lost
            save_checkpoint(folder, request)
            report(folder, SampleEnd(findings=[INTERRUPTED]), Outcome.UNKNOWN)
        raise
    host.on_print(end.stdout)
    with placing_faults(domain=generator.domain_path, generator=generator.path):
        is_late = end.answer is None and end.ending is Ending.DEADLINE
        summary = SampleEnd() if is_late else end.require_answer()
    # A job may have delivered its last task, and been ended before it could say so.
    is_cut = end.ending is not Ending.FINISHED and folder.remaining
    summary.findings = warnings + summary.findings + (end.findings if is_cut else [])
    outcome = Outcome.INVALID_INPUT if folder.invalid else Outcome.OK
    if is_cut:
        outcome = end.outcome_without_answer
        await asyncio.to_thread(save_checkpoint, folder, request)
        message = f"{folder.remaining:,} tasks are still to be drawn."
        hint = jobs.how_to_go_on(folder.run.folder, has_advanced=len(folder.items) > copied)
        summary.findings.append(Finding.warning("sample_unfinished", message, hint))
    return await asyncio.to_thread(report, folder, summary, outcome)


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


async def exclude(
    request: SampleRequest, folder: Path, argument: str, jobs: JobSeries
) -> list[Finding]:
    """Add the folder's tasks to `request.excluded`. Warns if that is less than may be thought."""
    files, unread = 0, []
    async for chunk in in_chunks(_problems(folder), lambda each: len(each[1])):
        texts = [text for _, text in chunk]
        asked = FormsRequest(
            domain=request.domain, problems=texts, seconds_each=request.seconds_each
        )
        forms = (await jobs.run(FORMS, asked)).require_answer().forms
        request.excluded += filter(None, forms)
        unread += [file for (file, _), form in zip(chunk, forms, strict=True) if form is None]
        files += len(chunk)
    if unread:
        message = (
            f"{len(unread):,} of {files:,} files, such as {min(unread)}, could not be read "
            "as problems of this domain, and exclude nothing."
        )
        return [Finding.warning("exclusion_unread", message, path=argument)]
    if not files:
        message = f"{folder} holds no .pddl problem, and excludes nothing."
        hint = "Name an earlier call's output_dir."
        return [Finding.warning("exclusion_empty", message, hint, path=argument)]
    return []


def _problems(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in problems_under(folder):
        try:
            text = read_input(file, "exclude_dirs", errors="replace")
        except InvalidInput:
            text = ""  # no problem either, so it is counted with those that do not parse
        yield file, text
