"""The answer as a list for each van or person."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.catalogue import Cell
from solver_mcp.pictures.roster_columns import periods_of
from solver_mcp.pictures.sketch import Activity
from solver_mcp.pictures.timescale import DAY, When, is_dated

MOST_LISTED, _MOST_CALENDARS = 20_000, 1000


class Line(NamedTuple):
    """An entity, or something that is done between two."""

    name: str
    when: When | None
    activity: Activity = Activity.WORK
    arrival: float | None = None

    @property
    def entity(self) -> str | None:
        return self.name if self.activity is Activity.WORK else None

    @property
    def is_dated(self) -> bool:
        return bool(self.when and is_dated(self.when.start) and is_dated(self.when.end))


class Handout(NamedTuple):
    name: str
    lines: list[Line]
    is_value: bool

    @property
    def entities(self) -> list[str]:
        return [line.name for line in self.lines if line.activity is Activity.WORK]

    @property
    def departure(self) -> When | None:
        """Only a vehicle has one."""
        return next((x.when for x in self.lines if x.activity is Activity.DEPARTURE), None)

    @property
    def span(self) -> When | None:
        if not (whens := [line.when for line in self.lines if line.when]):
            return None
        start = (self.departure or min(whens)).start
        return When(start, max(x.end for x in whens), all(x.is_whole_days for x in whens))


class Lists:
    def __init__(self, answer: Answer) -> None:
        self.answer, self._catalogue, self._timing = answer, answer.catalogue, answer.timing
        self._assignments, self._scale = answer.result.assignments, answer.catalogue.timescale

    @cached_property
    def by_value(self) -> list[Handout]:
        """Also of the values that are not used."""
        held = self._grouped(self._assignments.items())
        names = dict.fromkeys([*self._catalogue.values.ids, *held])
        lines = {name: self._itinerary(name, held.get(name, [])) for name in names}
        return [Handout("All" if self.answer.is_project else x, lines[x], True) for x in lines]

    @cached_property
    def by_person(self) -> list[Handout]:
        """Where entities name a teacher, a class or the like, and values are their times."""
        people = self._catalogue.people if self._catalogue.are_slots else []
        return [
            Handout(name, list(map(self.line, held)), False)
            for column in map(self.answer.column, people)
            for name, held in sorted(self._grouped(column.items()).items())
        ]

    @cached_property
    def handouts(self) -> list[Handout]:
        return self.by_person or [x for x in self.by_value if x.lines and not self._catalogue.parts]

    @cached_property
    def has_dates(self) -> bool:
        return bool(self._scale) and any(x.is_dated for each in self.handouts for x in each.lines)

    @property
    def fit_calendars(self) -> bool:
        return len(self.handouts) <= _MOST_CALENDARS and len(self._assignments) <= MOST_LISTED

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each entity's, in the catalogue."""
        return {name: n for n, name in enumerate(self._catalogue.entities.ids)}

    def line(self, entity: str) -> Line:
        when = self._timing.times.get(entity)
        return Line(entity, when and self._timing.dated(when, self._assignments[entity]))

    def hours(self, handout: Handout) -> float | None:
        """A vehicle's from departure to return. Else the entities' `hours`, or their lengths."""
        whens = [x.when for x in handout.lines if x.when and x.entity] if self._scale else []
        if self._scale and handout.departure and handout.span:
            whens = [handout.span]
        elif self.answer.result.schedule is None:
            given = [self._given_hours.get(name) for name in handout.entities]
            if numbers := [x for x in given if isinstance(x, int | float)]:
                return round(sum(numbers), 2)
            if handout.is_value and self._catalogue.are_slots:
                return None
        elif (work := self.answer.sketch.work) and self._scale and self._scale.unit < DAY:
            return round(sum(work.get(x, 0) for x in handout.entities) * self._scale.unit / 60, 2)
        lengths = [when.end - when.start for when in whens if not when.is_whole_days]
        return round(sum(lengths) / 60, 2) if any(lengths) else None

    def _itinerary(self, value: str, held: Sequence[str]) -> list[Line]:
        if not (steps := self.answer.sketch.steps.get(value)):
            return list(map(self.line, held))
        lines = []
        for step in steps:
            when = self._timing.dated(When(step.start, step.end), value)
            arrival = None if step.arrival is None else step.arrival + when.start - step.start
            if step.activity is not Activity.RELOAD or step.end > step.start:
                lines.append(Line(step.name, when, step.activity, arrival))
        return lines

    def _grouped(self, pairs: Iterable[tuple[str, Cell]]) -> dict[str, list[str]]:
        held = defaultdict(list)
        for entity, name in sorted(pairs, key=lambda each: self._ranks[each[0]]):
            if name is not None:
                held[str(name)].append(entity)
        return held

    @cached_property
    def _ranks(self) -> Mapping[str, tuple[float, ...]]:
        """By place in a list, time, column of the roster and slot, and at last as in the spec."""
        answer, sketch = self.answer, self.answer.sketch
        periods = {x: n for n, period in enumerate(periods_of(answer)) for x in period.entities}
        slots = sketch.factors[0] if sketch.factors else None
        order = {x: n for n, x in enumerate(slots.order if slots else ())}
        return {
            name: (
                answer.positions.get(name, 0),
                when.start
                if (when := self._timing.times.get(name)) and is_dated(when.start)
                else 0,
                periods.get(name, 0),
                order.get(slots.of.get(value or "", ""), 0) if slots else 0,
                when.start if when else 0,
                self.rows.get(name, 0),
            )
            for name, value in self._assignments.items()
        }

    @cached_property
    def _given_hours(self) -> dict[str, Cell]:
        return self.answer.column("hours")
