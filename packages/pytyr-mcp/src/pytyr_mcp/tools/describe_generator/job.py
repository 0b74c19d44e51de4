"""The job that describes a generator, and tries an example on it."""

from functools import partial

from mcp_shared.contract import Finding
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pddl import TaskReader, read_domain
from mcp_shared.pddl.printing import Printer, group
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.generators.catalogue import Generator, local_copies
from pytyr_mcp.generators.drawing import Fault, draw
from pytyr_mcp.generators.examples import candidate_examples
from pytyr_mcp.generators.loading import require_profile
from pytyr_mcp.generators.profile import Settings
from pytyr_mcp.tools.describe_generator.schema import DESCRIBE, DescribeRequest, Description

_SEEDS_TRIED = 5


def describe(request: DescribeRequest, context: JobContext[Description]) -> Description:
    [generator] = local_copies(request.generator)
    actions = read_domain(request.domain).actions.values()
    description = Description(
        profile=require_profile(generator, request.seconds_each, context.memory_bytes),
        actions=[group(each.name, *Printer().variables(each.parameters)) for each in actions],
    )
    context.offer(description)
    with Pool(partial(_working_example, request.domain), 1, context.memory_bytes) as pool:
        [(_, found)] = pool.map([generator], request.seconds_each)
    if isinstance(found, dict):
        description.example = found
    else:
        fault = Fault.of_crash(found) if isinstance(found, Crash) else found
        message = f"No example config made a valid task. {fault.error_type}: {fault.reason}"
        hint = "Define EXAMPLE_CONFIG in generator.py."
        description.findings = [Finding.warning("no_example", message, hint)]
    return description


def _working_example(domain: str, generator: Generator) -> Settings | Fault:
    faults, reader = [], TaskReader(domain)
    for config in candidate_examples(generator):
        for seed in range(_SEEDS_TRIED):
            drawn = draw(generator, reader, config, config.get("seed", seed))
            if not isinstance(drawn, Fault):
                return config
            faults.append(drawn)
            if not drawn.may_be_chance:
                break
    return faults[0]


HANDLERS = [Handler(DESCRIBE, describe)]
