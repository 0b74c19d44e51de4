"""`tyr.planning.prove_solvability`."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from mcp_shared.contract import Outcome
from mcp_shared.files.runs import Run
from mcp_shared.jobs import JobEnd
from mcp_shared.pages.markup import clipped, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.stepper import plan_section
from mcp_shared.pages.trace import last_trace
from mcp_shared.tools import Tool
from pytyr_mcp.calls.envelope import SUMMARY_JSON, SUMMARY_MD, Part, add_page, write_summaries
from pytyr_mcp.calls.host import Host, require_engine
from pytyr_mcp.calls.inputs import TaskFiles, placing_faults
from pytyr_mcp.proving.proof import Proof
from pytyr_mcp.runner import RUNNER
from pytyr_mcp.tools.prove_solvability.schema import (
    DESCRIPTION,
    PROVE,
    ProofRequest,
    ProveArguments,
    ProveResult,
    proof_of,
)


def prove_solvability(host: Host) -> Tool[ProveArguments, ProveResult]:
    name, handler = ProveResult.TOOL, partial(_prove, host)
    return Tool(name, DESCRIPTION, ProveArguments, ProveResult, handler, has_page=True)


async def _prove(host: Host, arguments: ProveArguments) -> ProveResult:
    require_engine()
    host.locate(arguments.output_dir)  # a folder that will be refused is not worth a search
    files = TaskFiles.read(host, arguments.domain_file, arguments.problem_file)
    seconds, notes = host.allow(arguments.max_time_seconds)
    request = ProofRequest(
        domain=files.domain,
        problem=files.problem,
        effort=arguments.effort,
        traced=arguments.include_plans,
    )
    traces: list[str] = []
    end = await RUNNER.run(PROVE, request, seconds, traces.append, traces.clear)
    with placing_faults(domain=files.domain_path, problem=files.problem_path):
        proof = proof_of(end)
    proof.findings = files.place(proof.findings) + notes
    return report(host.claim(arguments.output_dir), arguments, files, proof, end, traces)


TASK_JSON = "task.json"
STDOUT, STDERR = "raw/stdout.txt", "raw/stderr.txt"


def report(
    run: Run,
    arguments: ProveArguments,
    files: TaskFiles,
    proof: Proof,
    end: JobEnd[Proof],
    traces: list[str],
) -> ProveResult:
    result = _result(run, arguments, files, proof)
    task = result.summary["task"] | {
        "path": _path_within(run.folder, files.problem_path),
        "plan_cost": result.plan_cost,
        "plan": result.plan,
        "reason": result.reason,
        "search": proof.search,
    }
    run.write_text(STDOUT, end.stdout)
    run.write_text(STDERR, end.stderr)
    run.write_json(TASK_JSON, task | result.verdict)
    figures = {"Steps": result.plan_length, "Cost": result.plan_cost, "Search": proof.search}
    sections = proof_sections(result.plan, result.reason, traces)
    add_page(run, result, files.problem_path.name, figures, sections, files.by_path)
    facts = {"task": result.task_name, "status": result.task_status}
    write_summaries(run, result, facts, Reason=result.reason, Plan=result.plan)
    return result


def _result(run: Run, arguments: ProveArguments, files: TaskFiles, proof: Proof) -> ProveResult:
    name, status, solved = files.problem_path.name, proof.status.value, proof.outcome.is_answer
    length = {"plan_length": proof.plan_length}
    headline: Part = {"task_name": name, "task_status": status, "solved": solved} | length
    paths = {
        "output_dir": str(run.folder),
        "summary_json": SUMMARY_JSON,
        "summary_md": SUMMARY_MD,
        "task_json": TASK_JSON,
    }
    inputs = {"domain_file": str(files.domain_path), "problem_file": str(files.problem_path)}
    return ProveResult.wrap(
        proof.outcome,
        proof.findings,
        verified=proof.verified,
        primary=headline,
        summary={
            "metadata": arguments.model_dump(exclude={"output_dir"}) | inputs,
            "task": {"name": name, "status": status, "solved": solved, "path": TASK_JSON} | length,
            "raw": {"stdout_path": STDOUT, "stderr_path": STDERR},
        },
        artifacts=paths | {"raw_stdout": STDOUT, "raw_stderr": STDERR},
        prompt_summary=headline | paths | {"note": _in_a_sentence(proof)},
        plan_cost=proof.plan_cost,
        plan=proof.plan if arguments.include_plans else None,
        reason=proof.reason,
        output_dir=str(run.folder),
        summary_path=SUMMARY_JSON,
        summary_md_path=SUMMARY_MD,
        task_path=TASK_JSON,
        **headline,
    )


def _in_a_sentence(proof: Proof) -> str:
    plan = f"A plan of length {proof.plan_length} and cost {proof.plan_cost} passed its replay"
    if any(each.code == "shared_replay" for each in proof.findings):
        plan += ", which shares code with the search that found it"
    agreement = "A second method agrees." if proof.verified else "No second method confirmed it."
    return {
        Outcome.OPTIMAL: f"{plan}, and none is cheaper.",
        Outcome.SOLVED: f"{plan}.",
        Outcome.UNSOLVABLE: f"No plan exists. {agreement}",
        Outcome.UNKNOWN: "A limit was reached first, so a plan may or may not exist.",
    }[proof.outcome]


def _path_within(folder: Path, file: Path) -> str:
    if file.is_relative_to(folder):
        return file.relative_to(folder).as_posix()
    return "<omitted: outside output_dir>"


def proof_sections(
    plan: str | None, reason: str | None, traces: Sequence[str]
) -> Iterator[Section]:
    if reason:
        yield Section("Why not", tag("p", clipped(reason, 2000)))
    if plan:
        yield plan_section(plan.splitlines(), last_trace(traces))
