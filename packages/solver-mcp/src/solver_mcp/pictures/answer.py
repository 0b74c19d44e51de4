"""A result with its sketch, and how each entity is to look."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mcp_shared.pages.markup import clipped, colour
from solver_mcp.levels import Level
from solver_mcp.pictures.sketch import MOST_ENTITIES, Pair, Sketch
from solver_mcp.results import SolveResult

TONES = {Level.HARD: "bad", Level.MEDIUM: "warn", Level.SOFT: "warn"}
_MARKS = {"broken": "breaks a hard rule", "strained": "strains a lesser rule"}


@dataclass(frozen=True)
class Answer:
    result: SolveResult
    sketch: Sketch

    @cached_property
    def entities(self) -> Sequence[str]:
        return self.sketch.entities or list(self.result.assignments)[:MOST_ENTITIES]

    @property
    def routes(self) -> Mapping[str, Sequence[str]]:
        return {}

    @property
    def times(self) -> Mapping[str, Pair]:
        return self.sketch.times

    @cached_property
    def by_value(self) -> Mapping[str | None, list[str]]:
        """The values that are used, in the spec's order, after None for the unassigned."""
        held = defaultdict(list)
        for entity in self.entities:
            held[self.result.assignments.get(entity)].append(entity)
        order = dict.fromkeys([None, *self.sketch.values, *held])
        return {value: held[value] for value in order if value in held}

    @cached_property
    def kind_colours(self) -> dict[str, str]:
        return {kind: colour(index) for index, kind in enumerate(self.sketch.kinds.order)}

    @cached_property
    def mark_key(self) -> dict[str, str]:
        used = set(map(self.mark, self.sketch.marks))
        return {meaning: mark for mark, meaning in _MARKS.items() if mark in used}

    def mark(self, entity: str) -> str:
        levels = {self.sketch.rules[rule].level for rule in self.sketch.marks.get(entity, ())}
        return "broken" if Level.HARD in levels else "strained" if levels else ""

    def look(self, entity: str) -> str:
        kind = self.sketch.kinds.of.get(entity, "")
        return f"{self.kind_colours.get(kind, 'c0')} {self.mark(entity)}".strip()

    def tip(self, entity: str, more: str = "") -> str:
        value, rules = self.result.assignments.get(entity), self.sketch.marks.get(entity)
        place = "unassigned" if value is None else clipped(value, 80)
        against = f" · against: {clipped(', '.join(rules))}" if rules else ""
        return f"{clipped(entity, 80)} → {place}{more}{against}"
