"""What `sample_generator` takes and gives."""

from pydantic import Field

from mcp_shared.contract import Omittable
from mcp_shared.tools import Arguments
from pytyr_mcp.tools.arguments import GeneratorName, OutputDir
from pytyr_mcp.tools.envelope import Envelope, Part

DESCRIPTION = "Write checked PDDL problems from a generator. The same call gives the same files."

MOST_TASKS = 100_000


class SampleArguments(Arguments):
    domain_name: GeneratorName
    output_dir: OutputDir
    batch_name: str = Field(max_length=200)
    configs: list[Part] = Field(description="Each is the generator's keyword arguments.")
    allow_invalid: bool = Field(default=False, description="Go on after a bad config.")
    count: int = Field(default=1, ge=1, description="Tasks a config.")
    seed: int = 0
    unique: bool = Field(default=False, description="No two equal up to renaming.")
    skip_trivial: bool = Field(default=False, description="None whose goal already holds.")
    exclude_dirs: list[str] | None = Field(default=None, description="None equal to a task there.")


class CommandLineSampleArguments(SampleArguments):
    batch_name: str = Field(default="sample", max_length=200)
    configs: list[Part] = Field(default_factory=list)


class SampleResult(Envelope):
    TOOL = "tyr.planning.sample_generator"

    counts: Part = Field(default_factory=dict)
    items: list[Part] = Field(default_factory=list)
    diagnostics: list[Part] = Field(default_factory=list)
    dropped: Omittable[Part] = None
    domain_path: Omittable[str] = None
    problem_dir: Omittable[str] = None
    generator_path: Omittable[str] = None
    signature: Omittable[str] = None
    licence: Omittable[str] = None
    output_dir: Omittable[str] = None
    summary_path: Omittable[str] = None
    summary_md_path: Omittable[str] = None
