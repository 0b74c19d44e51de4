"""What `solve` takes and returns."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    WithJsonSchema,
    computed_field,
)

from mcp_shared.contract import Failure, Omittable, Outcome, Severity
from mcp_shared.jobs import Job
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.results import (
    AS_OBJECT,
    STATUS,
    AnswerResult,
    Status,
    as_older_findings,
    first_words,
)
from solver_mcp.tools.arguments import GivenSolution, SearchArguments, StrictNumber


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


class SolveArguments(SearchArguments):
    initial: GivenSolution | None = Field(
        None,
        description="Warm start: a result or its path, or assignments or sequences, even partial",
    )
    freeze_until: Annotated[str | None, WithJsonSchema({"type": ["number", "string"]})] = Field(
        None, description="With initial: what it began before this time stays; re-plans the rest"
    )
    seed: Annotated[int, Field(ge=0, lt=2**31), StrictNumber] | None = None
    detail: Annotated[Literal["full", "brief"], BeforeValidator(_lower)] | None = None


class SolveResult(AnswerResult):
    counts: Annotated[Omittable[dict[str, int]], AS_OBJECT] = None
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
    freeze_until: str | None = None


SOLVE_JOB = Job("solve", SolveRequest, SolveResult)
