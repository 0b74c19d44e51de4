"""Rules on the times of several entities, as a SCHEDULE has them."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from pydantic import Field

from mcp_shared.contract import did_you_mean
from solver_mcp.expr import Element, Kind, Known, Scope, Stop
from solver_mcp.expr.values import text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Timetable, as_timetable, timed
from solver_mcp.primitives.base import ALONE, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.precedence import Precedence, PrecedenceFields
from solver_mcp.primitives.synchronize import Synchronize

_Timed = tuple[Stop, Element]


class LagFields(PrecedenceFields):
    max_gap: Text | None = None
    origin: str | None = Field(None, alias="from")
    to: str | None = None


class Lag(Precedence):
    guide = (
        "For each ordered pair that `pairFilter` accepts, the time `from` `a`'s `end` (or "
        "`start`) `to` `b`'s `start` (or `end`) is at least `gap` (default 0) and at most `maxGap` "
        "(null: no limit). Closed times count. With `sameValue`, both have one value or none. Each "
        "broken pair costs 1."
    )
    example: ClassVar[dict[str, Any]] = {
        "pairFilter": "a.id in b.attrs.after",
        "gap": "a.attrs.curing",
    }
    Fields = LagFields
    needs_sequence, needs_schedule, excuses_pins = False, True, True

    def __init__(self, fields: LagFields, site: Site) -> None:
        super().__init__(fields, site)
        self.origin = _point("from", fields.origin or "end", site)
        self.target = _point("to", fields.to or "start", site)
        self.spared: set[tuple[str, str]] = set()
        """The pairs that are past mending, as one has begun and the other has not."""
        self.max_gap = None
        if fields.max_gap is not None:
            self.max_gap = site.knowing(Known.DATA).expression(
                "maxGap", fields.max_gap, Kind.NUMERIC | Kind.NULL, Scope.PAIR
            )

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        placed = {each[0]["id"]: each for each in timed(placements)}
        for first, second in self._names:
            a, b = placed.get(first), placed.get(second)
            if not a or not b:
                if self.same_value and (alone := a or b):
                    yield Match(1, [alone], [ALONE])
            elif (first, second) not in self.spared and (fault := self.fault(a, b)):
                yield Match(1, [a, b], [fault])

    def spare(self, past: Timetable) -> list[Match]:
        """Those that the first start left breaks on every value, and a later one no less."""
        activities, begun = past.activities, {each[0]["id"]: each for each in timed(past)}
        entities, now = (
            {x["id"]: x for x in self.data.entities},
            activities.at(activities.first_step),
        )
        matches = []
        for first, second in self._names:
            a, b = begun.get(first), begun.get(second)
            if (a and b) or not (done := a or b):
                continue
            entity = entities[second if a else first]
            values = (
                x for x in self.data.values if activities.mode(entity, x).duration is not None
            )
            tries = timed(activities.timetable((entity, value, now) for value in values))
            faults = [(self.fault(a, x) if a else self.fault(x, done)) or "" for x in tries]
            if faults and all(fault.startswith("late" if a else "early") for fault in faults):
                self.spared.add((first, second))
                matches.append(Match(1, [done], faults[:1]))
        return matches

    def fault(self, a: _Timed, b: _Timed) -> str | None:
        if self.selects_by_value and not all(test.truth(a + b) for test in self.tests):
            return None
        time = getattr(b[0], self.target) - getattr(a[0], self.origin)
        least = (self.gap and self.gap.number_or_null(a + b)) or 0
        most = self.max_gap and self.max_gap.number_or_null(a + b)
        order = f"{a[0]['id']} before {b[0]['id']}"
        if self.same_value and a[1] is not b[1]:
            return "on different values"
        if time < least:
            return f"early by {text_of(least - time)}:{order}"
        return (
            f"late by {text_of(time - most)}:{order}" if most is not None and time > most else None
        )


def _point(key: str, word: str, site: Site) -> str:
    if (point := word.strip().lower()) not in ("start", "end"):
        hint = did_you_mean(point, ["start", "end"]) or "Use start or end."
        site.error("invalid_type", key, f'{key} cannot be "{word}".', hint)
    return point


class StartTogether(Synchronize):
    guide = (
        "The entities of each `groupBy` group start together, on different values if the spec has "
        "several, or are all unassigned. A null key joins no group. Each broken pair costs 1."
    )
    example: ClassVar[dict[str, Any]] = {"groupBy": "entity.attrs.lift"}
    needs_sequence, needs_schedule, excuses_pins = False, True, True

    def spare(self, past: Timetable) -> list[Match]:
        """Those that have begun can be joined no more, so the others of a group go on alone."""
        begun = {each[0]["id"]: each for each in past}
        parts, matches = [], []
        for group in self.groups:
            done = [x for x in group if self.data.entities[x]["id"] in begun]
            parts += [done, [x for x in group if x not in done]]
            if 0 < len(done) < len(group):
                first = begun[self.data.entities[done[0]]["id"]]
                matches.append(Match(1, [first], ["begun before its partner"]))
        self.groups = parts
        return matches

    def _fault(self, a: Placement, b: Placement) -> str | None:
        return super()._fault(a, b if len(self.data.values) > 1 else (b[0], {"id": None}))

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        return any(len(match.placements) == 2 for match in self.matches(schedule))


class LastEnd(Rule):
    name = "makespan"
    guide = "Costs the latest `entity.end`, or 0 if that is negative. SOFT by default, never HARD."
    example: ClassVar[dict[str, Any]] = {}
    Fields = CommonFields
    levels = (Level.SOFT, Level.MEDIUM)
    needs_schedule = True

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        chosen = filter(self.selects, timed(placements))
        if (last := max(chosen, key=lambda each: each[0].end, default=None)) and last[0].end > 0:
            spell = as_timetable(placements).activities.spell
            yield Match(last[0].end, [last], [f"end:{spell(last[0].end)}"])
