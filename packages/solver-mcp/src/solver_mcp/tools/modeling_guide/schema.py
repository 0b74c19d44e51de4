"""What `modeling_guide` takes and returns."""

from pydantic import BaseModel, Field

from mcp_shared.contract import Result
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments


class GuideArguments(Arguments):
    topic: str | None = Field(
        None,
        description="For more on: data, rosters, timetables, routing, scheduling, projects, repair",
    )


class GuideResult(Result):
    guide: str = ""


class GuideRequest(BaseModel):
    topic: str | None = None


GUIDE = Job("guide", GuideRequest, GuideResult)
