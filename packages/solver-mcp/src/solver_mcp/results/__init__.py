"""The parts that the tools' results have in common."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema
from pydantic.alias_generators import to_camel

from mcp_shared.contract import Failure, Finding, Omittable, Outcome, Result

Points = Annotated[int | float, WithJsonSchema({"type": "number"})]
"""Penalties are negative, so higher is better."""


AS_OBJECT = WithJsonSchema({"type": "object"})
"""For parts that are clear from their own keys, as a schema costs an agent tokens."""


class CamelCase(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, serialize_by_alias=True, validate_by_name=True
    )


class Status(StrEnum):
    FEASIBLE_BEST_FOUND = "FEASIBLE_BEST_FOUND"
    HARD_INFEASIBLE = "HARD_INFEASIBLE"
    NO_FEASIBLE_FOUND = "NO_FEASIBLE_FOUND"
    ERROR = "ERROR"


STATUS = {
    Outcome.OPTIMAL: Status.FEASIBLE_BEST_FOUND,
    Outcome.SOLVED: Status.FEASIBLE_BEST_FOUND,
    Outcome.UNSOLVABLE: Status.HARD_INFEASIBLE,
    Outcome.UNKNOWN: Status.NO_FEASIBLE_FOUND,
}


class Score(CamelCase):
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


class MatchDetail(CamelCase):
    score: Score
    involved: list[str]
    text: str
    sentence: str


class RuleDetail(CamelCase):
    id: str
    score: Score
    match_count: int
    matches: list[Annotated[MatchDetail, AS_OBJECT]]


class RuleChange(CamelCase):
    id: str
    change: Score
    new_matches: list[MatchDetail]


class Span(CamelCase):
    start: Points
    end: Points
    start_date: Omittable[str] = None
    end_date: Omittable[str] = None
    """Where whole days are counted, the last day of work."""


class WhatIf(CamelCase):
    score: Score
    change: Score
    per_constraint: list[RuleChange]
    sequences: Omittable[dict[str, list[str]]] = None
    """The lists that the moves change."""
    schedule: Omittable[dict[str, Span]] = None
    """In a SCHEDULE, the times of the moved entities."""


class TakenBreak(CamelCase):
    start: Points
    end: Points
    after: str | None
    """The last entity that is done."""
    at: str
    """The entity or value at whose place it is taken."""


class Entry(NamedTuple):
    """A stop, or without an entity a break."""

    entity: str | None
    place: int | None
    start: Points
    end: Points
    more: dict[str, str | int]


class Itineraries(CamelCase):
    """By value."""

    trips: Annotated[Omittable[dict[str, list[list[str]]]], AS_OBJECT] = None
    breaks: Annotated[Omittable[dict[str, list[TakenBreak]]], AS_OBJECT] = None
    shifts: Annotated[Omittable[dict[str, Span]], AS_OBJECT] = None


class Conflict(CamelCase):
    constraints: list[str]
    entities: list[str]
    minimal: bool
    within: Omittable[str] = None
    """What the entities of the part that was refuted have in common."""
    text: str


class BoundChange(CamelCase):
    constraint: str
    field: str
    old: Points | str = Field(validation_alias="from", serialization_alias="from")
    to: Points | str


class Repair(CamelCase):
    changes: list[BoundChange]
    smallest: bool
    text: str


class PatchStep(BaseModel):
    """One operation of a JSON Patch (RFC 6902) on the spec."""

    op: Literal["add"] = "add"
    path: str
    value: Any


class LocalRepair(CamelCase):
    kind: Literal["exempt", "leave_open", "add_one"]
    text: str
    patch: list[PatchStep]


class Obstacles(CamelCase):
    rules: dict[str, int]
    """Each rule in the way, with the number of values that it is the first to rule out."""
    text: str


class Change(CamelCase):
    old: str | None = Field(validation_alias="from", serialization_alias="from")
    to: str | None
    from_start: Omittable[Points] = None
    to_start: Omittable[Points] = None


class SolverStats(CamelCase):
    time_limit_seconds: Points
    elapsed_millis: int
    solver: str


def as_older_findings(findings: list[Finding]) -> list[dict[str, str]]:
    """Findings under the older keys, where each is `{path, code, message, hint}`."""
    return [
        {"path": each.path or "$", "code": each.code, "message": each.message, "hint": each.hint}
        for each in findings
    ]


def first_words(failure: Failure) -> str:
    first, *rest = failure.findings
    return f"{first} See findings for {len(rest)} more." if rest else str(first)


class MessageFirst(CamelCase):
    """As the last base of a result, it puts these ahead of all that a client may cut off."""

    outcome: Outcome
    message: str = ""


class AnswerResult(Itineraries, Result, MessageFirst):
    """An answer, as its page shows it."""

    score: Score | None = None
    bound: Points | None = None
    assignments: dict[str, str | None] = {}
    sequences: Annotated[Omittable[dict[str, list[str]]], AS_OBJECT] = None
    schedule: Annotated[Omittable[dict[str, Span]], AS_OBJECT] = None
    per_constraint: list[RuleTotal] = []
    solver_stats: SolverStats | None = None
    name: Omittable[str] = None
    changes: Annotated[Omittable[dict[str, Change]], AS_OBJECT] = None
    unassigned: Annotated[Omittable[dict[str, Obstacles]], AS_OBJECT] = None

    def timeline(self, value: str) -> list[Entry]:
        """The value's stops and breaks, in order."""
        trips = (self.trips or {}).get(value) or [(self.sequences or {})[value]]
        stops, spans = (
            [(x, trip) for trip, own in enumerate(trips) for x in own],
            self.schedule or {},
        )
        entries = [
            Entry(x, index, spans[x].start, spans[x].end, {"trip": trip})
            for index, (x, trip) in enumerate(stops)
        ]
        for pause in reversed((self.breaks or {}).get(value, ())):
            place = next(
                (
                    x + 1
                    for x, each in enumerate(entries)
                    if each.entity and each.entity == pause.after
                ),
                0,
            )
            entries.insert(
                place, Entry(None, None, pause.start, pause.end, {"break": f"at {pause.at}"})
            )
        return entries


_IDS_NAMED = 10


def name_some(names: Sequence[str]) -> str:
    rest = len(names) - _IDS_NAMED
    return ", ".join(names[:_IDS_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def without_waiting(findings: Sequence[Finding], outcome: Outcome) -> list[str]:
    """The sentence that limits a proof or a bound, where waiting might have done better."""
    if outcome is Outcome.UNKNOWN or all(each.code != "waiting_not_tried" for each in findings):
        return []
    return ["Any proof or bound holds only without waiting: see the warning waiting_not_tried."]
