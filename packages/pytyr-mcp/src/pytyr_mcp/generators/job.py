"""The jobs that look into generators, as the server sees them."""

from typing import Any

from pydantic import BaseModel

from mcp_shared.contract import Finding
from mcp_shared.jobs import Job
from pytyr_mcp.generators.catalogue import GeneratorId

Settings = dict[str, Any]
"""A config: the keyword arguments of one call of `make_problem`."""


class Parameter(BaseModel):
    name: str
    type: str | None
    required: bool
    default: Any = None


class Profile(BaseModel):
    """What loading a generator shows."""

    licence: str = "not stated"
    signature: str | None = None
    parameters: list[Parameter] = []
    about: str = ""
    unusable: str | None = None
    """Why it cannot be sampled."""

    @property
    def takes_seed(self) -> bool:
        return any(each.name == "seed" for each in self.parameters)


class ListRequest(BaseModel):
    generators: list[GeneratorId]
    seconds_each: float


class Listing(BaseModel):
    profiles: dict[str, Profile]


class DescribeRequest(BaseModel):
    generator: GeneratorId
    domain: str
    seconds_each: float


class Description(BaseModel):
    profile: Profile
    actions: list[str]
    example: Settings | None = None
    findings: list[Finding] = []


LIST = Job("list", ListRequest, Listing)
DESCRIBE = Job("describe", DescribeRequest, Description)
