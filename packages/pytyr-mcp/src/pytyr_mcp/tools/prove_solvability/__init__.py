"""`tyr.planning.prove_solvability`."""

from functools import partial

from mcp_shared.tools import Tool
from pytyr_mcp.calls.host import Host, require_engine
from pytyr_mcp.calls.inputs import TaskFiles, placing_faults
from pytyr_mcp.runner import RUNNER
from pytyr_mcp.tools.prove_solvability.report import report
from pytyr_mcp.tools.prove_solvability.schema import (
    DESCRIPTION,
    PROVE,
    ProofRequest,
    ProveArguments,
    ProveResult,
    proof_of,
)


def prove_solvability(host: Host) -> Tool[ProveArguments, ProveResult]:
    return Tool(
        ProveResult.TOOL,
        DESCRIPTION,
        ProveArguments,
        ProveResult,
        partial(_prove, host),
        has_page=True,
    )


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
