"""The jobs that list and describe generators."""

from functools import partial

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import TaskReader, read_domain
from mcp_shared.pddl.printing import Printer, group
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.generators.catalogue import Generator, local_copies
from pytyr_mcp.generators.drawing import Fault, draw
from pytyr_mcp.generators.examples import candidate_examples
from pytyr_mcp.generators.job import (
    DescribeRequest,
    Description,
    Listing,
    ListRequest,
    Profile,
    Settings,
)
from pytyr_mcp.generators.loading import profile_of

_SEEDS_TRIED = 5


def list_profiles(request: ListRequest, context: JobContext[Listing]) -> Listing:
    with Pool(profile_of, context.cores, context.memory_bytes) as pool:
        loaded = pool.map(local_copies(*request.generators), request.seconds_each)
        return Listing(profiles={each.name: _or_unusable(result) for each, result in loaded})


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


def require_profile(generator: Generator, seconds: float, memory_bytes: int) -> Profile:
    with Pool(profile_of, 1, memory_bytes) as pool:
        [(_, result)] = pool.map([generator], seconds)
    profile = _or_unusable(result)
    if profile.unusable:
        hint = "It must define make_problem, which returns the text of a problem."
        raise InvalidInput(
            Finding.error("broken_generator", profile.unusable, hint, file="generator")
        )
    return profile


def _or_unusable(result: Profile | Crash) -> Profile:
    if isinstance(result, Crash):
        return Profile(unusable=f"It cannot be loaded: {result.cause}.")
    return result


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
