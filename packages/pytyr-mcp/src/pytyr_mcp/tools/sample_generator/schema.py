"""What `sample_generator` takes and gives."""

from math import inf
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from mcp_shared.contract import Finding, Omittable
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pytyr_mcp.calls.arguments import GeneratorName, OutputDir, SeriesArguments
from pytyr_mcp.calls.envelope import Envelope, Part
from pytyr_mcp.generators.catalogue import GeneratorId, Profile, Settings

DESCRIPTION = "Write checked PDDL problems from a generator. The same call gives the same files."

MOST_TASKS = 100_000


class _Batch(Arguments):
    domain_name: GeneratorName
    output_dir: OutputDir
    batch_name: str = Field(max_length=200)
    configs: list[Part] = Field(description="Each is the generator's keyword arguments.")


class SampleArguments(SeriesArguments, _Batch):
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
    NOT_IN_BRIEF = ("items", "diagnostics", "generator_path", "signature")

    counts: Part = Field(default_factory=dict)
    items: list[Part] = Field(default_factory=list)
    diagnostics: list[Part] = Field(default_factory=list)
    dropped: Part = Field(default_factory=dict)
    remaining: Omittable[int] = None
    domain_path: Omittable[str] = None
    problem_dir: Omittable[str] = None
    generator_path: Omittable[str] = None
    signature: Omittable[str] = None
    licence: Omittable[str] = None
    output_dir: Omittable[str] = None
    summary_path: Omittable[str] = None
    summary_md_path: Omittable[str] = None


Form = bytes
"""What two problems share exactly when they differ only in objects' names."""

_FORMS_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class FormsRequest(BaseModel):
    domain: str
    problems: list[str]
    seconds_each: float


class Forms(BaseModel):
    model_config = _FORMS_AS_TEXT

    forms: list[Form | None]
    """In the order of the problems. None for one that cannot be read."""


class Cursor(BaseModel):
    """The next draw, and how many tasks its config has so far."""

    index: int = 1
    attempt: int = 0
    found: int = 0

    def remaining(self, configs: int, count: int) -> int:
        return (configs - self.index + 1) * count - self.found


class SampleRequest(BaseModel):
    model_config = _FORMS_AS_TEXT

    generator: GeneratorId
    domain: str
    configs: list[Settings]
    count: int
    seed: int
    unique: bool
    skip_trivial: bool
    allow_invalid: bool
    keep_comments: bool
    excluded: list[Form]
    seconds_each: float
    start: Cursor = Cursor()
    kept: list[Form] = []
    """Of the tasks that were kept before `start`."""
    with_contexts: bool = False


class Sampled(BaseModel):
    model_config = _FORMS_AS_TEXT

    index: int
    """The position of its config, from 1."""
    number: int
    """Its position among the tasks of that config, from 1."""
    seed: Any
    text: str
    objects: int
    attempt: int = 0
    form: Form = b""
    context: Form = b""
    """The form of what all its states share: objects, static facts and goal."""


class Rejected(BaseModel):
    index: int
    seed: Any
    error_category: str
    error_type: str
    reason: str


class Shortfall(BaseModel):
    index: int
    finding: Finding


class Yield(BaseModel):
    """An item that the job delivers."""

    model_config = _FORMS_AS_TEXT

    task: Sampled | None = None
    rejected: Rejected | None = None
    shortfall: Shortfall | None = None
    dropped: dict[str, int] = {}
    """The draws that were dropped since the item before."""

    @property
    def position(self) -> tuple[int, float]:
        """It grows from item to item. A rejection or a shortfall is the last of its config."""
        if last := self.rejected or self.shortfall:
            return last.index, inf
        assert self.task
        return self.task.index, self.task.number

    def next_draw(self, count: int) -> Cursor:
        if (task := self.task) and task.number < count:
            return Cursor(index=task.index, attempt=task.attempt + 1, found=task.number)
        return Cursor(index=self.position[0] + 1)


class SampleEnd(BaseModel):
    profile: Profile = Profile()
    findings: list[Finding] = []


FORMS = Job("forms", FormsRequest, Forms)
SAMPLE = Job("sample", SampleRequest, SampleEnd)
