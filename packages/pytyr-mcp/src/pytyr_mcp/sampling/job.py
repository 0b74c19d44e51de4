"""The sampling jobs, as the server sees them."""

from math import inf
from typing import Any

from pydantic import BaseModel, ConfigDict

from mcp_shared.contract import Finding
from mcp_shared.jobs import Job
from pytyr_mcp.generators.catalogue import GeneratorId
from pytyr_mcp.generators.job import Profile, Settings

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


class Sampled(BaseModel):
    index: int
    """The position of its config, from 1."""
    number: int
    """Its position among the tasks of that config, from 1."""
    seed: Any
    text: str
    objects: int


class Rejected(BaseModel):
    index: int
    seed: Any
    error_category: str
    error_type: str
    reason: str


class Yield(BaseModel):
    """An item that the job delivers."""

    task: Sampled | None = None
    rejected: Rejected | None = None

    @property
    def position(self) -> tuple[int, float]:
        """It grows from item to item. A rejection is the last of its config."""
        if self.rejected:
            return self.rejected.index, inf
        assert self.task
        return self.task.index, self.task.number


class Tally(BaseModel):
    profile: Profile
    dropped: dict[str, int] = {}
    findings: list[Finding] = []


FORMS = Job("forms", FormsRequest, Forms)
SAMPLE = Job("sample", SampleRequest, Tally)
