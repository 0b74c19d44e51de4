"""What `explain_solution` takes and returns."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    WithJsonSchema,
)

from mcp_shared.contract import Failure, Omittable, Outcome, Result
from mcp_shared.jobs import Job
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.results import AS_OBJECT, CamelCase, RuleDetail, Score, Span, WhatIf, first_words
from solver_mcp.tools.arguments import (
    GivenSolution,
    SpecArguments,
    StrictNumber,
    as_object,
    refusal,
)

_Moves = Annotated[
    dict[str, str | None], BeforeValidator(as_object), WithJsonSchema({"type": "object"})
]


class ExplainArguments(SpecArguments):
    assignments: GivenSolution | None = Field(
        None, description="Entity id to value id, or a result.json's path"
    )
    sequences: GivenSolution | None = Field(
        None, description="For SEQUENCE, in its place: value id to entity ids, in order"
    )
    what_if: _Moves | None = Field(
        None, description="Moves to try together, entity id to value id: why not there?"
    )
    top_n: Annotated[int, StrictNumber] | None = Field(
        None, description="Matches shown per constraint, 1 to 100; default 10"
    )

    def read_solution(self) -> Solution:
        if (solution := self.sequences or self.assignments) is None:
            hint = "Give assignments or, for a SEQUENCE, sequences."
            raise refusal("missing_argument", "There is nothing to explain.", hint, "assignments")
        return solution


class _SummaryFirst(CamelCase):
    outcome: Outcome
    summary: str = ""


class ExplainResult(Result, _SummaryFirst):
    score: Score | None = None
    per_constraint: list[RuleDetail] = []
    schedule: Annotated[Omittable[dict[str, Span]], AS_OBJECT] = None
    what_if: Annotated[Omittable[WhatIf], AS_OBJECT] = None

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        return cls(outcome=failure.outcome, findings=failure.findings, summary=first_words(failure))


class ExplainRequest(BaseModel):
    spec: SpecRequest
    solution: Solution
    top: int
    what_if: dict[str, str | None] = {}


EXPLAIN = Job("explain", ExplainRequest, ExplainResult)
