"""`tyr.planning.prove_batch`."""

import asyncio
from functools import partial
from pathlib import Path

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files import read_input
from mcp_shared.jobs import Ending
from mcp_shared.tools import Tool
from pytyr_mcp.labelling.job import LABEL, LABELS_JSONL, BatchRequest
from pytyr_mcp.pddl_files import placing_faults, problems_in, problems_under
from pytyr_mcp.runner import RUNNER
from pytyr_mcp.tools.host import Host, require_engine
from pytyr_mcp.tools.inputs import absolute
from pytyr_mcp.tools.prove_batch.folder import LabelFolder
from pytyr_mcp.tools.prove_batch.report import report
from pytyr_mcp.tools.prove_batch.schema import DESCRIPTION, BatchArguments, BatchResult
from pytyr_mcp.tools.summaries import INTERRUPTED


def prove_batch(host: Host) -> Tool[BatchArguments, BatchResult]:
    return Tool(BatchResult.TOOL, DESCRIPTION, BatchArguments, BatchResult, partial(_label, host))


async def _label(host: Host, arguments: BatchArguments) -> BatchResult:
    require_engine()
    host.locate(arguments.output_dir)
    seconds, notes = host.allow(arguments.max_time_seconds)
    request = await asyncio.to_thread(_request, host, arguments, seconds)
    folder = LabelFolder(host, arguments, request)
    try:
        end = await RUNNER.run(LABEL, request, host.config.timeout, folder.receive)
    except asyncio.CancelledError:
        if folder.counts:
            report(folder, Outcome.UNKNOWN, [INTERRUPTED])
        raise
    with placing_faults(domain=request.domain_path):
        findings = end.findings + end.require_answer().findings + notes
    outcome = Outcome.OK if end.ending is Ending.FINISHED else end.outcome_without_answer
    return await asyncio.to_thread(report, folder, outcome, findings)


def _request(host: Host, arguments: BatchArguments, seconds: float) -> BatchRequest:
    domain = read_input(arguments.domain_file, "domain_file", errors="replace")
    folder = host.find_folder(arguments.problem_dir, "problem_dir")
    if not (names := problems_in(folder)):
        deeper = next(problems_under(folder), None)
        hint = f"Did you mean {deeper.parent}?" if deeper else "Name the folder that holds them."
        message = f"{folder} holds no .pddl problem."
        raise InvalidInput(Finding.error("no_problems", message, hint, path="problem_dir"))
    if odd := next(
        (name for name in names if name != name.encode(errors="replace").decode()), None
    ):
        message = f"The file name {odd!a} is not UTF-8, so no table could hold it."
        raise InvalidInput(
            Finding.error("bad_file_name", message, "Rename it.", path="problem_dir")
        )
    return BatchRequest(
        domain=domain,
        domain_path=absolute(arguments.domain_file),
        folder=folder,
        names=names,
        effort=arguments.effort,
        seconds_each=seconds,
        include_states=arguments.include_states,
        resume=_earlier_run(host, arguments.resume) if arguments.resume else None,
    )


def _earlier_run(host: Host, name: str) -> Path:
    folder = host.find_folder(name, "resume")
    if not (folder / LABELS_JSONL).is_file():
        message = f"{folder} holds no {LABELS_JSONL}."
        hint = "Give the output_dir that an earlier prove_batch returned."
        raise InvalidInput(Finding.error("nothing_to_resume", message, hint, path="resume"))
    return folder
