"""The job that describes a generator, and tries an example on it."""

import json
import tomllib
from functools import cache, partial
from importlib.resources import files
from typing import Any

from mcp_shared.contract import Finding
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pddl import TaskReader, read_domain
from mcp_shared.pddl.printing import Printer, group
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.generators.catalogue import Generator, Settings, local_copies
from pytyr_mcp.generators.drawing import Fault, draw
from pytyr_mcp.generators.loading import load, profile_of, require_profile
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


_SIZES = (3, 5, 2, 8, 1)


def candidate_examples(generator: Generator) -> list[Settings]:
    """The one that is declared for it, or else guesses from the types of its parameters."""
    if generator.bundled:
        declared = _table().get(generator.name, _table().get(generator.short_name))
    else:
        declared = getattr(load(generator), "EXAMPLE_CONFIG", None)
    if isinstance(declared, dict):
        return [json.loads(json.dumps(declared))]
    needed = [p for p in profile_of(generator).parameters if p.required and p.name != "seed"]
    sizes = _SIZES if needed else _SIZES[:1]
    return [{each.name: _guess(each.type or "", size) for each in needed} for size in sizes]


def _guess(kind: str, size: int) -> Any:
    guesses = {"list": [size], "tuple": [size], "float": 0.5, "bool": False, "str": "a"}
    return next((value for name, value in guesses.items() if kind.lower().startswith(name)), size)


@cache
def _table() -> dict[str, Settings]:
    return tomllib.loads(files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
