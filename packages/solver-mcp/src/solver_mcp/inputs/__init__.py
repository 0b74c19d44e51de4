"""What a caller gives, as it travels from the server to a job."""

from pydantic import BaseModel

from solver_mcp.inputs.attachments import Attachment
from solver_mcp.inputs.itineraries import Itinerary


class SpecRequest(BaseModel):
    text: str
    file: str | None = None
    attachments: dict[str, Attachment] = {}


class Solution(BaseModel):
    """A caller's own. Where it has `sequences`, they say which entity has which value."""

    assignments: dict[str, str | None] = {}
    sequences: dict[str, list[str]] | None = None
    starts: dict[str, int | float | str] = {}
    """By entity. In a SCHEDULE, each may be a date."""
    itinerary: Itinerary = Itinerary()
