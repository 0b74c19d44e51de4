"""What `list_generators` takes and gives, and its job."""

from pydantic import BaseModel, Field

from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pytyr_mcp.calls.envelope import Envelope, Part
from pytyr_mcp.generators.catalogue import GeneratorId, Profile


class ListArguments(Arguments):
    query: str | None = Field(default=None, description="Words of the name.")


class ListResult(Envelope):
    TOOL = "tyr.planning.list_generators"

    items: list[Part] = Field(default_factory=list)


class ListRequest(BaseModel):
    generators: list[GeneratorId]
    seconds_each: float


class Listing(BaseModel):
    profiles: dict[str, Profile]


LIST = Job("list", ListRequest, Listing)
