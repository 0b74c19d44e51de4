"""What `list_generators` takes and gives, and its job."""

from pydantic import BaseModel, Field

from mcp_shared.jobs import Job
from pytyr_mcp.calls.arguments import DetailArguments
from pytyr_mcp.calls.envelope import Brief, Envelope, Part
from pytyr_mcp.generators.catalogue import GeneratorId, Profile


class ListArguments(DetailArguments):
    query: str | None = Field(default=None, description="Words of the name.")


class ListResult(Envelope):
    TOOL = "tyr.planning.list_generators"

    items: list[Part] = Field(default_factory=list)

    def in_brief(self) -> Brief:
        names = [each["name"] for each in self.items]
        unusable = [each["name"] for each in self.items if "unusable" in each]
        return super().in_brief().model_copy(update={"items": names, "unusable": unusable})


class ListRequest(BaseModel):
    generators: list[GeneratorId]
    seconds_each: float


class Listing(BaseModel):
    profiles: dict[str, Profile]


LIST = Job("list", ListRequest, Listing)
