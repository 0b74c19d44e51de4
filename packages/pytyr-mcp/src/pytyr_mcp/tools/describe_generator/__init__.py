"""`tyr.planning.describe_generator`."""

from functools import partial

from mcp_shared.contract import Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.tools import Tool
from pytyr_mcp.calls.envelope import Part
from pytyr_mcp.calls.host import Host
from pytyr_mcp.calls.inputs import placing_faults
from pytyr_mcp.generators.catalogue import find_generator
from pytyr_mcp.runner import RUNNER
from pytyr_mcp.tools.describe_generator.schema import (
    DESCRIBE,
    DescribeArguments,
    DescribeRequest,
    DescribeResult,
)

DESCRIPTION = "A generator's typed parameters, a working example_config, its actions and licence."


def describe_generator(host: Host) -> Tool[DescribeArguments, DescribeResult]:
    name, handler = DescribeResult.TOOL, partial(_describe, host)
    return Tool(name, DESCRIPTION, DescribeArguments, DescribeResult, handler, read_only=True)


async def _describe(host: Host, arguments: DescribeArguments) -> DescribeResult:
    generator = find_generator(host.config.benchmark_folder, arguments.domain_name)
    request = DescribeRequest(
        generator=generator.id,
        domain=read_input(generator.domain_path, "domain_name", errors="replace", confined=False),
        seconds_each=host.config.generator_seconds,
    )
    end = await RUNNER.run(DESCRIBE, request, host.config.timeout)
    host.on_print(end.stdout)
    with placing_faults(domain=generator.domain_path, generator=generator.path):
        description = end.require_answer()
    profile, path = description.profile, {"generator_path": str(generator.path)}
    headline: Part = {"domain_name": arguments.domain_name, "signature": profile.signature} | path
    return DescribeResult.wrap(
        Outcome.OK,
        end.findings + description.findings,
        verified=description.example is not None,
        primary=headline,
        summary=headline,
        prompt_summary=headline,
        artifacts=path,
        full_name=generator.name,
        about=profile.about or None,
        licence=profile.licence,
        parameters=[
            each.model_dump(exclude={"default"} if each.required else None)
            for each in profile.parameters
        ],
        example_config=description.example,
        actions=description.actions,
        **headline,
    )
