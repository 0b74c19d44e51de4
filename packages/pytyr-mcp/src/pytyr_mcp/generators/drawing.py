"""One call of a generator, and the check of what it returns. Run it in a process of a Pool."""

import copy
import inspect
import random
import sys
from dataclasses import dataclass
from typing import Literal, Self

from mcp_shared.contract import InvalidInput, Severity, did_you_mean
from mcp_shared.pddl import Task, TaskReader
from mcp_shared.processes import Crash, Limit
from pytyr_mcp.generators.catalogue import Generator, Settings
from pytyr_mcp.generators.loading import brief, load

_CRASHES = {Limit.TIME: "TimeoutError", Limit.MEMORY: "MemoryError", None: "ProcessError"}


@dataclass(frozen=True)
class Fault:
    category: Literal["invalid_config", "generator_error"]
    error_type: str
    reason: str
    may_be_chance: bool = False
    """Generators raise such errors for an unlucky seed too."""

    @classmethod
    def of_crash(cls, crash: Crash) -> Self:
        reason = f"The generator was given up, because {crash.cause}."
        return cls("generator_error", _CRASHES[crash.limit], reason)


def draw(
    generator: Generator, reader: TaskReader, config: Settings, seed: object
) -> tuple[str, Task] | Fault:
    make_problem = load(generator).make_problem
    parameters = inspect.signature(make_problem).parameters
    arguments = copy.deepcopy(config) | ({"seed": seed} if "seed" in parameters else {})
    _seed_shared_sources(seed)
    try:
        text = make_problem(**arguments)
    except (Exception, SystemExit) as fault:
        return _fault_of(fault, config, list(parameters))
    if not isinstance(text, str):
        reason = f"make_problem returned {type(text).__name__}, not the text of a problem."
        return Fault("invalid_config", "ValueError" if text is None else "TypeError", reason)
    text = text.encode(errors="replace").decode()
    try:
        return text, reader.read(text)[0]
    except InvalidInput as invalid:
        errors = [str(each) for each in invalid.findings if each.severity is Severity.ERROR]
        reason = f"The problem does not fit the domain: {brief(' '.join(errors))}"
        return Fault("generator_error", "InvalidPDDL", reason)


def _seed_shared_sources(seed: object) -> None:
    """So that a generator that takes no seed, or forgets to use it, repeats itself too."""
    random.seed(str(seed))
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(random.getrandbits(32))


def _fault_of(fault: BaseException, config: Settings, parameters: list[str]) -> Fault:
    reason = brief(fault) or type(fault).__name__
    stranger = next((key for key in config if key not in parameters), None)
    if isinstance(fault, TypeError) and stranger and repr(stranger) in reason:
        hint = did_you_mean(stranger, parameters) or f"It takes {', '.join(parameters)}."
        reason = f"{reason}. {hint}"
    return Fault(
        "invalid_config" if isinstance(fault, TypeError | ValueError) else "generator_error",
        type(fault).__name__,
        reason,
        may_be_chance=isinstance(fault, ValueError | RuntimeError),
    )
