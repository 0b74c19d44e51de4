"""The sampling job, as the server sees it."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mcp_shared.contract import Finding
from mcp_shared.jobs import Job
from pytyr_mcp.generators.catalogue import Generator
from pytyr_mcp.generators.job import Profile, Settings


class SampleRequest(BaseModel):
    generator: Generator
    domain: str
    configs: list[Settings]
    count: int
    seed: int
    unique: bool
    skip_trivial: bool
    allow_invalid: bool
    keep_comments: bool
    exclude_dirs: list[Path]
    seconds_each: float


class Sampled(BaseModel):
    index: int
    """The position of its config, from 1."""
    number: int
    """Its position among the tasks of that config, from 1."""
    seed: Any
    text: str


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


class Tally(BaseModel):
    profile: Profile
    dropped: dict[str, int] = {}
    findings: list[Finding] = []


SAMPLE = Job("sample", SampleRequest, Tally)
