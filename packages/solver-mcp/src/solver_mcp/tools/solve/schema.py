"""What `solve` takes and returns."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    Field,
    computed_field,
)

from mcp_shared.contract import Failure, Outcome, Severity
from mcp_shared.jobs import Job
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.results import STATUS, AnswerResult, Status, as_older_findings, first_words
from solver_mcp.tools.arguments import GivenSolution, SearchArguments, StrictNumber


class SolveArguments(SearchArguments):
    initial: GivenSolution | None = Field(
        None,
        description="Warm start: assignments or sequences, even partial, or a result.json's path",
    )
    seed: Annotated[int, Field(ge=0, lt=2**31), StrictNumber] | None = None


class SolveResult(AnswerResult):
    artifacts: dict[str, str] = {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        return STATUS.get(self.outcome, Status.ERROR)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def validation_errors(self) -> list[dict[str, str]]:
        invalid = self.outcome is Outcome.INVALID_INPUT
        return as_older_findings(self.findings_of(Severity.ERROR)) if invalid else []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def validation_warnings(self) -> list[dict[str, str]]:
        return as_older_findings([each for each in self.findings_of(Severity.WARNING) if each.path])

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        return cls(outcome=failure.outcome, findings=failure.findings, message=first_words(failure))


class SolveRequest(BaseModel):
    spec: SpecRequest
    seconds: float
    seed: int = 0
    initial: Solution = Solution()


SOLVE_JOB = Job("solve", SolveRequest, SolveResult)
