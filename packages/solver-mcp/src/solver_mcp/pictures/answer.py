"""A result with its sketch, and how each entity is to look."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from mcp_shared.pages.markup import COLOURS, clipped, colour, number
from solver_mcp.levels import Level
from solver_mcp.pictures.colouring import spread_colours
from solver_mcp.pictures.sketch import MOST_ENTITIES, Chart, Pair, Sketch
from solver_mcp.results import AnswerResult

TONES = {Level.HARD: "bad", Level.MEDIUM: "warn", Level.SOFT: "warn"}
_MARKS = {"broken": "breaks a hard rule", "strained": "strains a lesser rule"}
_A_DAY = 24 * 60


@dataclass(frozen=True)
class Answer:
    result: AnswerResult
    sketch: Sketch

    @cached_property
    def entities(self) -> Sequence[str]:
        return self.sketch.entities or list(self.result.assignments)[:MOST_ENTITIES]

    @property
    def routes(self) -> Mapping[str, Sequence[str]]:
        return self.result.sequences or {}

    @cached_property
    def times(self) -> Mapping[str, Pair]:
        if (schedule := self.result.schedule) is None:
            return self.sketch.times
        return {x: (self.on_clock(y.start), self.on_clock(y.end)) for x, y in schedule.items()}

    def on_clock(self, time: float) -> float:
        """A SCHEDULE's time as minutes since 1970, if it has dates."""
        origin, unit = self.sketch.epoch or (0, 1)
        return origin + time * unit

    @property
    def chart(self) -> Chart | None:
        """None if a map would have no line to show."""
        chart = self.sketch.chart
        return chart if chart and (self.routes or chart.values) else None

    @cached_property
    def by_value(self) -> Mapping[str | None, list[str]]:
        """The values that are used, in the spec's order, after None for the unassigned."""
        held = defaultdict(list)
        for entity in sorted(self.entities, key=lambda each: self._positions.get(each, 0)):
            held[self.result.assignments.get(entity)].append(entity)
        order = dict.fromkeys([None, *self.sketch.values, *held])
        return {value: held[value] for value in order if value in held}

    @cached_property
    def value_colours(self) -> dict[str, str]:
        if not self.chart:
            return {}
        points, used = self.chart.entities, (self.routes or self.by_value).items()
        return spread_colours(
            {x: [points[y] for y in held if y in points] for x, held in used if x and held}
        )

    @cached_property
    def mark_key(self) -> dict[str, str]:
        used = set(map(self.mark, self.sketch.marks))
        return {meaning: mark for mark, meaning in _MARKS.items() if mark in used}

    @property
    def key(self) -> dict[str, str]:
        """What each `look` means."""
        looks, name = self._kind_colours, self.sketch.kinds.name
        named = {f"{name} {kind}" if kind.isdigit() else kind: x for kind, x in looks.items()}
        if len(named) > COLOURS:
            named = {f"by {name}; colours repeat": "plain"}
        return named | self.mark_key

    def mark(self, entity: str) -> str:
        levels = {self.sketch.rules[rule].level for rule in self.sketch.marks.get(entity, ())}
        return "broken" if Level.HARD in levels else "strained" if levels else ""

    def look(self, entity: str) -> str:
        """By its kind, or else as on the map."""
        by_kind = self._kind_colours.get(self.sketch.kinds.of.get(entity, ""))
        if (value := self.result.assignments.get(entity)) is None:
            return f"{by_kind or 'plain'} {self.mark(entity)}"
        return f"{by_kind or self.value_colours.get(value, 'c0')} {self.mark(entity)}"

    def tip(self, entity: str) -> str:
        value = self.result.assignments.get(entity)
        parts = [f"{clipped(entity, 80)} → {'unassigned' if value is None else clipped(value, 80)}"]
        if position := self._positions.get(entity):
            parts.append(f"no. {position:,}")
        if times := self.times.get(entity):
            parts.append(" to ".join(dict.fromkeys(map(self.spell_time, times))))
        if rules := self.sketch.marks.get(entity):
            parts.append(f"against: {clipped(', '.join(rules))}")
        return " · ".join(parts)

    def spell_time(self, time: float) -> str:
        """Minutes since midnight or since 1970, if there is a clock."""
        if not self.sketch.has_clock or not 0 <= time < 10**9:
            return number(time)
        moment, days = datetime.fromtimestamp(0, UTC) + timedelta(minutes=time), int(time // _A_DAY)
        if days > 365:
            is_date = self.sketch.epoch and self.sketch.epoch[1] == _A_DAY and not time % _A_DAY
            return f"{moment:%d %b %Y}" if is_date else f"{moment:%d %b %H:%M}"
        return f"{moment:%H:%M}" + f" +{days}d" * (days > 0)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {x: n for route in self.routes.values() for n, x in enumerate(route, 1)}

    @cached_property
    def _kind_colours(self) -> dict[str, str]:
        return {kind: colour(index) for index, kind in enumerate(self.sketch.kinds.order)}
