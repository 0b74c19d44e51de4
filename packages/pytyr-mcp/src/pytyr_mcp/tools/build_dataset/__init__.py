"""`tyr.planning.build_dataset`."""

import asyncio
from collections.abc import Iterator
from functools import partial
from importlib import import_module

from mcp_shared.contract import Finding, InvalidInput, json_path
from mcp_shared.tools import Tool
from pytyr_mcp.calls.chunks import JobSeries
from pytyr_mcp.calls.host import Host, require_engine
from pytyr_mcp.calls.inputs import placing_faults
from pytyr_mcp.generators.catalogue import find_generator
from pytyr_mcp.tools.build_dataset.schema import DESCRIPTION, DatasetArguments, DatasetResult
from pytyr_mcp.tools.sample_generator.schema import MOST_TASKS


def build_dataset(host: Host) -> Tool[DatasetArguments, DatasetResult]:
    name, handler = DatasetResult.TOOL, partial(_build, host)
    return Tool(name, DESCRIPTION, DatasetArguments, DatasetResult, handler, has_page=True)


async def _build(host: Host, arguments: DatasetArguments) -> DatasetResult:
    jobs = JobSeries(host.config.timeout, arguments.max_total_seconds)
    require_engine()
    host.locate(arguments.output_dir)
    generator = find_generator(host.config.benchmark_folder, arguments.domain_name)
    if faults := list(_faults(arguments)):
        raise InvalidInput(*faults)
    # It loads pyarrow, which must slow neither the server's start nor other calls.
    await asyncio.to_thread(import_module, f"{__name__}.builder")
    from pytyr_mcp.tools.build_dataset.builder import Builder

    with placing_faults(domain=generator.domain_path, generator=generator.path):
        return await Builder(host, arguments, generator, jobs).build()


def _faults(arguments: DatasetArguments) -> Iterator[Finding]:
    total = sum(each.count * len(each.configs) for each in arguments.splits.values())
    if total > MOST_TASKS:
        message = f"The call asks for {total:,} tasks, and the limit is {MOST_TASKS:,}."
        yield Finding.error("too_many_tasks", message, "Lower a count.", path="splits")
    for name, split in arguments.splits.items():
        for index, config in enumerate(split.configs):
            seed = config.get("seed")
            if seed is not None and not (type(seed) is int and abs(seed) < 2**63):
                message = "A config's seed must be a whole number of at most 63 bits."
                path = json_path(["splits", name, "configs", index, "seed"])
                yield Finding.error("invalid_config", message, "Leave it out.", path=path)
