"""What `describe_generator` takes and gives, and its job."""

from pydantic import BaseModel, Field

from mcp_shared.contract import Finding, Omittable
from mcp_shared.jobs import Job
from pytyr_mcp.calls.arguments import DetailArguments, GeneratorName
from pytyr_mcp.calls.envelope import Envelope, Part
from pytyr_mcp.generators.catalogue import GeneratorId, Profile, Settings


class DescribeArguments(DetailArguments):
    domain_name: GeneratorName


class DescribeResult(Envelope):
    TOOL = "tyr.planning.describe_generator"
    NOT_IN_BRIEF = ("domain_name", "signature", "items")

    domain_name: Omittable[str] = None
    full_name: Omittable[str] = None
    generator_path: Omittable[str] = None
    signature: Omittable[str] = None
    about: Omittable[str] = None
    licence: Omittable[str] = None
    parameters: list[Part] = Field(default_factory=list)
    example_config: Part | None = None
    actions: list[str] = Field(default_factory=list)
    items: list[Part] = Field(default_factory=list)


class DescribeRequest(BaseModel):
    generator: GeneratorId
    domain: str
    seconds_each: float


class Description(BaseModel):
    profile: Profile
    actions: list[str]
    example: Settings | None = None
    findings: list[Finding] = []


DESCRIBE = Job("describe", DescribeRequest, Description)
