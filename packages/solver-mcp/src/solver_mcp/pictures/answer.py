"""A result with what the job delivered beside it, and how each entity is to look."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mcp_shared.pages.markup import COLOURS, abridged, clipped, colour
from solver_mcp.levels import Level
from solver_mcp.pictures.catalogue import Catalogue, Cell, Elements
from solver_mcp.pictures.colouring import spread_colours
from solver_mcp.pictures.sketch import MOST_ENTITIES, Chart, Delivery, Sketch
from solver_mcp.pictures.timing import Timing
from solver_mcp.results import AnswerResult

TONES = {Level.HARD: "bad", Level.MEDIUM: "warn", Level.SOFT: "warn"}
_MARKS = {
    "broken": "breaks a hard rule",
    "open": "unassigned",
    "changed": "changed",
    "strained": "strains a lesser rule",
}


@dataclass(frozen=True)
class Answer:
    result: AnswerResult
    sketch: Sketch = field(default_factory=Sketch)
    catalogue: Catalogue = field(default_factory=Catalogue)

    @classmethod
    def read(cls, result: AnswerResult, delivered: Sequence[str]) -> "Answer":
        """A job that was cut short has delivered no sketch, or nothing at all."""
        parts = [Delivery.model_validate_json(each) for each in delivered]
        sketch = next((x.sketch for x in reversed(parts) if x.sketch), Sketch())
        return cls(result, sketch, next((x.catalogue for x in parts if x.catalogue), Catalogue()))

    @cached_property
    def entities(self) -> Sequence[str]:
        """Those that the page shows."""
        return self.sketch.entities or list(self.result.assignments)[:MOST_ENTITIES]

    @property
    def noun(self) -> str:
        return self.catalogue.entities.noun or "items"

    @property
    def routes(self) -> Mapping[str, Sequence[str]]:
        return self.result.sequences or {}

    @property
    def is_project(self) -> bool:
        """Whether it is a SCHEDULE with no value to choose."""
        is_schedule = self.result.schedule is not None and self.result.sequences is None
        return is_schedule and len(self.catalogue.values.ids) == 1

    @property
    def chart(self) -> Chart | None:
        """None if a map would have no line to show."""
        chart = self.sketch.chart
        return chart if chart and (self.routes or chart.values) else None

    @cached_property
    def by_value(self) -> Mapping[str | None, list[str]]:
        """The values that are used, in the spec's order, after None for the unassigned."""
        held = defaultdict(list)
        for entity in sorted(self.entities, key=lambda each: self.positions.get(each, 0)):
            held[self.result.assignments.get(entity)].append(entity)
        order = dict.fromkeys([None, *self.sketch.values, *held])
        return {value: held[value] for value in order if value in held}

    @cached_property
    def positions(self) -> dict[str, int]:
        return {x: n for route in self.routes.values() for n, x in enumerate(route, 1)}

    def column(self, name: str) -> dict[str, Cell]:
        """An attribute of the entities, in any letter case."""
        own = self.catalogue.entities
        cells = next((y for x, y in own.columns.items() if x.lower() == name.lower()), ())
        return dict(zip(own.ids, cells, strict=False))

    @cached_property
    def trips(self) -> dict[str, int]:
        """Each entity's, from 1."""
        lists = (self.result.trips or {}).values()
        return {x: n for trips in lists for n, trip in enumerate(trips, 1) for x in trip}

    @cached_property
    def timing(self) -> Timing:
        return Timing(self.result, self.catalogue)

    # Looks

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
        used = {mark for entity in self.entities for mark in self.mark(entity).split()}
        return {meaning: mark for mark, meaning in _MARKS.items() if mark in used}

    @cached_property
    def kind_names(self) -> dict[str, str]:
        kinds = self.sketch.kinds
        return {kind: f"{kinds.name} {kind}" if kind.isdigit() else kind for kind in kinds.order}

    @property
    def key(self) -> dict[str, str]:
        """What each `look` means."""
        named = {self.kind_names[kind]: look for kind, look in self._kind_colours.items()}
        if len(named) > COLOURS:
            named = {f"by {self.sketch.kinds.name}; colours repeat": "plain"}
        return named | self.mark_key

    def mark(self, entity: str) -> str:
        if self.result.assignments.get(entity) is None:
            return "open"
        return self.gravity(self.rules_against(entity)) + " changed" * bool(self.change(entity))

    def gravity(self, rules: Sequence[str]) -> str:
        levels = {self.sketch.rules[rule].level for rule in rules}
        return "broken" if Level.HARD in levels else "strained" if levels else ""

    def rules_against(self, entity: str) -> Sequence[str]:
        """A slot has no row of its own to be marked, so what is in it is."""
        own, value = self.sketch.marks.get(entity, ()), self.result.assignments.get(entity)
        if self.catalogue.are_slots and value:
            return [*own, *self.sketch.value_marks.get(value, ())]
        return own

    def look(self, entity: str) -> str:
        """By its kind, or else as on the map."""
        by_kind = self._kind_colours.get(self.sketch.kinds.of.get(entity, ""))
        if (value := self.result.assignments.get(entity)) is None:
            return f"{by_kind or 'plain'} {self.mark(entity)}"
        return f"{by_kind or self.value_colours.get(value, 'c0')} {self.mark(entity)}"

    @cached_property
    def _kind_colours(self) -> dict[str, str]:
        return {kind: colour(index) for index, kind in enumerate(self.sketch.kinds.order)}

    # Words

    def value_name(self, value: str | None) -> str:
        if value is None:
            return "unassigned"
        if self.is_project:
            return "scheduled"
        return self.in_words(value)

    def in_words(self, text: str) -> str:
        """Without the bar that joins the parts of a product's ids."""
        return text.replace("|", ", ") if self.catalogue.parts else text

    def change(self, entity: str) -> str:
        if not (change := (self.result.changes or {}).get(entity)):
            return ""
        was = (
            []
            if change.old == change.to
            else ["on " * bool(change.old) + self.value_name(change.old)]
        )
        if change.from_start is not None and change.from_start != change.to_start:
            was.append(f"at {self.timing.spell_time(self.timing.when(change.from_start, 0).start)}")
        return f"was {' '.join(was)}" if was else ""

    def remark(self, entity: str) -> str:
        """What its mark stands for."""
        if self.result.assignments.get(entity) is None:
            obstacles = (self.result.unassigned or {}).get(entity)
            parts = [obstacles.text if obstacles else ""]
        else:
            parts = [against(self.rules_against(entity))]
        return " · ".join(filter(None, [*parts, self.change(entity)]))

    def tip(self, entity: str) -> str:
        """Its second line has the attributes, so that Find can match them."""
        if entity not in self._tips:
            value = self.result.assignments.get(entity)
            parts = [f"{abridged(entity, 80)} → {abridged(self.value_name(value), 80)}"]
            if position := self.positions.get(entity):
                parts.append(f"no. {position:,}")
            if trip := self.trips.get(entity):
                parts.append(f"trip {trip}")
            if when := self.timing.times.get(entity):
                parts.append(self.timing.spell(when))
            parts.append(clipped(self.remark(entity), 300))
            own, theirs = self._attributes
            facts = ", ".join(filter(None, [own.get(entity), theirs.get(value or "")]))
            self._tips[entity] = f"{' · '.join(filter(None, parts))}\n{facts}".rstrip()
        return self._tips[entity]

    @cached_property
    def _tips(self) -> dict[str, str]:
        return {}

    @cached_property
    def _attributes(self) -> tuple[dict[str, str], dict[str, str]]:
        """A value's lists are left out: Find "icu" is for those shifts, not for all who can."""
        own, theirs = self.catalogue.entities, self.catalogue.values
        unsaid = {*own.time_columns, *theirs.time_columns, *self.sketch.coordinates}
        names = [x for x in theirs.columns if x not in unsaid and x in theirs.text_columns]
        return (
            _in_words(own, [x for x in own.columns if x not in unsaid], set(self.entities)),
            _in_words(theirs, names, set(self.sketch.values)),
        )


def against(rules: Sequence[str]) -> str:
    return f"against: {', '.join(rules)}" if rules else ""


def _in_words(elements: Elements, columns: Sequence[str], shown: set[str]) -> dict[str, str]:
    rows = zip(elements.ids, *(elements.columns[name] for name in columns), strict=True)
    return {
        name: clipped(
            ", ".join(
                [
                    column if cell is True else f"{column} {cell}"[:120]
                    for column, cell in zip(columns, cells, strict=True)
                    if cell is not None and cell is not False and cell != name
                ]
            ),
            1000,
        )
        for name, *cells in rows
        if name in shown
    }
