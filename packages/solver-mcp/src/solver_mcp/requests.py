"""The jobs as the server knows them. Their handlers are in `jobs`."""

from pydantic import BaseModel

from mcp_shared.jobs import Job
from solver_mcp.results import ExplainResult, GuideResult, SolveResult, ValidateResult


class GuideRequest(BaseModel):
    pass


class SpecRequest(BaseModel):
    text: str
    file: str | None = None


class SolveRequest(BaseModel):
    spec: SpecRequest
    seconds: float
    seed: int = 0


class ExplainRequest(BaseModel):
    spec: SpecRequest
    assignments: dict[str, str | None]
    top: int


GUIDE = Job("guide", GuideRequest, GuideResult)
VALIDATE = Job("validate", SpecRequest, ValidateResult)
SOLVE = Job("solve", SolveRequest, SolveResult)
EXPLAIN = Job("explain", ExplainRequest, ExplainResult)
