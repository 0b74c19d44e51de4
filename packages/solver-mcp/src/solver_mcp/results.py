"""What the tools return."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, computed_field
from pydantic.alias_generators import to_camel

from mcp_shared.contract import Failure, Finding, Omittable, Outcome, Result, Severity

Points = Annotated[int | float, WithJsonSchema({"type": "number"})]
"""Penalties are negative, so higher is better."""


_OBJECT = WithJsonSchema({"type": "object"})
"""For parts that are clear from their own keys, as a schema costs an agent tokens."""


class _CamelCase(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, serialize_by_alias=True, validate_by_name=True
    )


class Status(StrEnum):
    FEASIBLE_BEST_FOUND = "FEASIBLE_BEST_FOUND"
    HARD_INFEASIBLE = "HARD_INFEASIBLE"
    NO_FEASIBLE_FOUND = "NO_FEASIBLE_FOUND"
    ERROR = "ERROR"


_STATUS = {
    Outcome.OPTIMAL: Status.FEASIBLE_BEST_FOUND,
    Outcome.SOLVED: Status.FEASIBLE_BEST_FOUND,
    Outcome.UNSOLVABLE: Status.HARD_INFEASIBLE,
    Outcome.UNKNOWN: Status.NO_FEASIBLE_FOUND,
}


class Score(_CamelCase):
    hard: Points
    medium: Points
    soft: Points

    def __str__(self) -> str:
        medium = f"medium {self.medium}, " if self.medium else ""
        return f"hard {self.hard}, {medium}soft {self.soft}"

    @property
    def brief(self) -> str:
        levels = {"hard": self.hard, "medium": self.medium, "soft": self.soft}
        return ", ".join(f"{level} {points}" for level, points in levels.items() if points)


class RuleTotal(Score):
    id: str
    match_count: int


class MatchDetail(_CamelCase):
    score: Score
    involved: list[str]
    text: str


class RuleDetail(_CamelCase):
    id: str
    score: Score
    match_count: int
    matches: list[Annotated[MatchDetail, _OBJECT]]


class RuleChange(_CamelCase):
    id: str
    change: Score
    new_matches: list[MatchDetail]


class WhatIf(_CamelCase):
    score: Score
    change: Score
    per_constraint: list[RuleChange]
    sequences: Omittable[dict[str, list[str]]] = None
    """The lists that the moves change."""


class Span(_CamelCase):
    start: Points
    end: Points


class Conflict(_CamelCase):
    constraints: list[str]
    entities: list[str]
    minimal: bool
    text: str


class BoundChange(_CamelCase):
    constraint: str
    field: str
    old: Points | str = Field(validation_alias="from", serialization_alias="from")
    to: Points | str


class Repair(_CamelCase):
    changes: list[BoundChange]
    smallest: bool
    text: str


class SolverStats(_CamelCase):
    time_limit_seconds: Points
    elapsed_millis: int
    solver: str


def _plain(findings: list[Finding]) -> list[dict[str, str]]:
    """Findings under the older keys, where each is `{path, code, message, hint}`."""
    return [
        {"path": each.path or "$", "code": each.code, "message": each.message, "hint": each.hint}
        for each in findings
    ]


def _first_words(failure: Failure) -> str:
    first, *rest = failure.findings
    return f"{first} See findings for {len(rest)} more." if rest else str(first)


class GuideResult(Result):
    guide: str = ""


class ValidateResult(Result):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def valid(self) -> bool:
        return self.outcome is Outcome.OK

    @computed_field  # type: ignore[prop-decorator]
    @property
    def errors(self) -> list[dict[str, str]]:
        return _plain(self.findings_of(Severity.ERROR))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> list[dict[str, str]]:
        return _plain(self.findings_of(Severity.WARNING))


class SolveResult(Result, _CamelCase):
    message: str = ""
    score: Score | None = None
    bound: Points | None = None
    assignments: dict[str, str | None] = {}
    sequences: Annotated[Omittable[dict[str, list[str]]], _OBJECT] = None
    schedule: Annotated[Omittable[dict[str, Span]], _OBJECT] = None
    per_constraint: list[RuleTotal] = []
    solver_stats: SolverStats | None = None
    artifacts: dict[str, str] = {}
    name: Omittable[str] = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        return _STATUS.get(self.outcome, Status.ERROR)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def validation_errors(self) -> list[dict[str, str]]:
        invalid = self.outcome is Outcome.INVALID_INPUT
        return _plain(self.findings_of(Severity.ERROR)) if invalid else []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def validation_warnings(self) -> list[dict[str, str]]:
        return _plain([each for each in self.findings_of(Severity.WARNING) if each.path])

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        return cls(
            outcome=failure.outcome, findings=failure.findings, message=_first_words(failure)
        )


class ExplainResult(Result, _CamelCase):
    summary: str = ""
    score: Score | None = None
    per_constraint: list[RuleDetail] = []
    schedule: Annotated[Omittable[dict[str, Span]], _OBJECT] = None
    what_if: Annotated[Omittable[WhatIf], _OBJECT] = None

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        return cls(
            outcome=failure.outcome, findings=failure.findings, summary=_first_words(failure)
        )


class DiagnoseResult(Result, _CamelCase):
    message: str = ""
    score: Score | None = None
    conflict: Conflict | None = None
    repairs: list[Annotated[Repair, _OBJECT]] = []
    feasible_single_relaxations: list[str] = []
    broken_hard_constraints: list[Annotated[RuleDetail, _OBJECT]] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> str:
        return "FEASIBLE" if self.outcome.is_answer else _STATUS.get(self.outcome, Status.ERROR)

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        return cls(
            outcome=failure.outcome, findings=failure.findings, message=_first_words(failure)
        )
