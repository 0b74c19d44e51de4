"""The jobs as the server knows them. Their handlers are in `jobs`."""

from pydantic import BaseModel

from mcp_shared.jobs import Job
from solver_mcp.attachments import Attachment
from solver_mcp.results import (
    DiagnoseResult,
    ExplainResult,
    GuideResult,
    SolveResult,
    ValidateResult,
)


class GuideRequest(BaseModel):
    topic: str | None = None


class SpecRequest(BaseModel):
    text: str
    file: str | None = None
    attachments: dict[str, Attachment] = {}


class Solution(BaseModel):
    """A caller's own. Where it has `sequences`, they say which entity has which value."""

    assignments: dict[str, str | None] = {}
    sequences: dict[str, list[str]] | None = None


class SolveRequest(BaseModel):
    spec: SpecRequest
    seconds: float
    seed: int = 0
    initial: Solution = Solution()


class DiagnoseRequest(BaseModel):
    spec: SpecRequest


class ExplainRequest(BaseModel):
    spec: SpecRequest
    solution: Solution
    top: int
    what_if: dict[str, str | None] = {}


GUIDE = Job("guide", GuideRequest, GuideResult)
VALIDATE = Job("validate", SpecRequest, ValidateResult)
SOLVE = Job("solve", SolveRequest, SolveResult)
EXPLAIN = Job("explain", ExplainRequest, ExplainResult)
DIAGNOSE = Job("diagnose", DiagnoseRequest, DiagnoseResult)
