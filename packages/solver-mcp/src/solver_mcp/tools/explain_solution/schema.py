"""What `explain_solution` takes and returns."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
)

from mcp_shared.contract import Failure, Omittable, Outcome, Result
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.inputs.itineraries import Itinerary
from solver_mcp.results import (
    AS_OBJECT,
    CamelCase,
    Itineraries,
    RuleDetail,
    Score,
    Span,
    WhatIf,
    first_words,
)
from solver_mcp.tools.arguments import (
    GivenSolution,
    SpecArguments,
    StrictNumber,
    as_object,
    read_starts,
    refusal,
)


class _Move(Arguments):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    value: str | None = None
    start: str | None = None


_Object = Annotated[dict[str, Any], BeforeValidator(as_object), WithJsonSchema({"type": "object"})]
_Moves = Annotated[
    dict[str, str | _Move | None], BeforeValidator(as_object), WithJsonSchema({"type": "object"})
]


class ExplainArguments(SpecArguments):
    assignments: GivenSolution | None = Field(
        None, description="Entity id to value id, or a result.json's path"
    )
    sequences: GivenSolution | None = Field(
        None, description="For SEQUENCE, in its place: value id to entity ids, in order"
    )
    schedule: Annotated[dict[str, Any] | None, BeforeValidator(as_object), AS_OBJECT] = Field(
        None, description="For SCHEDULE, beside it: entity id to start"
    )
    trips: _Object | None = Field(None, description="In place of sequences, as in a result")
    breaks: _Object | None = Field(None, description="As in a result; else placed for you")
    what_if: _Moves | None = Field(
        None, description="Moves to try together, entity id to value id or {value, start}: why not?"
    )
    top_n: Annotated[int, StrictNumber] | None = Field(
        None, description="Matches shown per constraint, 1 to 100; default 10"
    )

    def read_solution(self) -> Solution:
        try:
            more = Itinerary(trips=self.trips, breaks=self.breaks)
        except ValidationError as invalid:
            key, hint = str(invalid.errors()[0]["loc"][0]), "Give them as a result of solve does."
            raise refusal("invalid_argument", f"These are no {key}.", hint, key) from None
        solution = self.sequences or self.assignments
        if self.trips is not None:
            solution = (solution or Solution()).model_copy(update={"sequences": more.sequences()})
        if self.schedule is not None and not (self.sequences or self.trips):
            try:
                starts = read_starts(self.schedule)
            except ValueError:
                message, hint = "A start is a number or a date.", 'Write {"roof": {"start": 12}}.'
                raise refusal("invalid_argument", message, hint, "schedule") from None
            return (solution or Solution()).model_copy(update={"starts": starts})
        if solution is None:
            hint = "Give assignments; for a SEQUENCE, sequences; for a SCHEDULE, schedule too."
            raise refusal("missing_argument", "There is nothing to explain.", hint, "assignments")
        given = {key: part for key, part in more if part is not None}
        return solution.model_copy(
            update={"itinerary": solution.itinerary.model_copy(update=given)}
        )

    def read_moves(self) -> tuple[dict[str, str | None], dict[str, str]]:
        """The values, and the starts."""
        moves = (self.what_if or {}).items()
        values = {name: x for name, x in moves if not isinstance(x, _Move)}
        values |= {name: x.value for name, x in moves if isinstance(x, _Move) and x.value}
        return values, {name: x.start for name, x in moves if isinstance(x, _Move) and x.start}


class _SummaryFirst(CamelCase):
    outcome: Outcome
    summary: str = ""


class ExplainResult(Itineraries, Result, _SummaryFirst):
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
    what_if_starts: dict[str, str] = {}


EXPLAIN = Job("explain", ExplainRequest, ExplainResult)
