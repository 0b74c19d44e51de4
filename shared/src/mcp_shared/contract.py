"""The response contract: what every result of every tool carries."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

MAX_FINDINGS = 100
_MAX_SUGGESTION_CANDIDATES = 2000

_T = TypeVar("_T")
Omittable = Annotated[_T | None, Field(exclude_if=lambda value: value is None)]
"""A key that is left out of the JSON while it has no value."""


class Outcome(StrEnum):
    OPTIMAL = "optimal"
    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    UNKNOWN = "unknown"
    OK = "ok"
    INVALID_INPUT = "invalid_input"
    ERROR = "error"

    @property
    def is_answer(self) -> bool:
        return self in (Outcome.OPTIMAL, Outcome.SOLVED)

    @property
    def succeeded(self) -> bool:
        return self.is_answer or self is Outcome.OK


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Finding(BaseModel):
    """One fault or remark, placed by `file`, `line` and `column` in text or by `path` in JSON."""

    model_config = ConfigDict(frozen=True)

    severity: Severity
    code: str
    message: str
    hint: str = ""
    file: Omittable[str] = None
    line: Omittable[int] = None
    column: Omittable[int] = None
    path: Omittable[str] = None

    @classmethod
    def error(cls, code: str, message: str, hint: str = "", **place: Any) -> Self:
        return cls(severity=Severity.ERROR, code=code, message=message, hint=hint, **place)

    @classmethod
    def warning(cls, code: str, message: str, hint: str = "", **place: Any) -> Self:
        return cls(severity=Severity.WARNING, code=code, message=message, hint=hint, **place)

    @classmethod
    def note(cls, code: str, message: str, hint: str = "", **place: Any) -> Self:
        return cls(severity=Severity.NOTE, code=code, message=message, hint=hint, **place)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        place = place or self.path or ""
        return f"{place}{': ' if place else ''}{self.message} {self.hint}".rstrip()


class Result(BaseModel):
    """The base of every tool's result. Subclasses give their own keys defaults."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    outcome: Outcome
    verified: bool = False
    findings: list[Finding] = []

    @classmethod
    def failed(cls, failure: "Failure", arguments: Mapping[str, Any]) -> Self:
        """The result of a call that ended early. `arguments` are as sent, so of any type."""
        return cls(outcome=failure.outcome, findings=failure.findings)

    def with_findings(self, *more: Finding) -> Self:
        return self.model_copy(update={"findings": self._keep_the_gravest([*self.findings, *more])})

    def findings_of(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is severity]

    @field_validator("findings")
    @classmethod
    def _keep_the_gravest(cls, findings: list[Finding]) -> list[Finding]:
        if len(findings) <= MAX_FINDINGS:
            return findings
        kept = sorted(findings, key=lambda each: list(Severity).index(each.severity))
        kept = kept[: MAX_FINDINGS - 1]
        cut = f"{len(findings) - len(kept)} more findings are not shown."
        return [*kept, Finding.note("findings_cut", cut, "Fix these and call again.")]


class Failure(Exception):
    """Ends a call early with an outcome and the findings that explain it."""

    def __init__(self, outcome: Outcome, findings: Iterable[Finding]) -> None:
        self.outcome = outcome
        self.findings = list(findings)
        super().__init__("\n".join(map(str, self.findings[:MAX_FINDINGS])))


class InvalidInput(Failure):
    def __init__(self, *findings: Finding) -> None:
        super().__init__(Outcome.INVALID_INPUT, findings)


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity is Severity.ERROR for finding in findings)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest known word, or "" when none is near."""
    spellings = {each.lower(): each for each in islice(known, _MAX_SUGGESTION_CANDIDATES)}
    nearest = get_close_matches(word[:100].lower(), spellings, n=1)
    return f'Did you mean "{spellings[nearest[0]]}"?' if nearest else ""


def json_path(steps: Sequence[str | int]) -> str:
    """`constraints[2].when` for ("constraints", 2, "when"), and `$` for the root."""
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return path.removeprefix(".") or "$"
