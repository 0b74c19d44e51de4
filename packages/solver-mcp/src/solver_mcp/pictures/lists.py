"""The answer as tables: all of it, a list for each van or person, and their totals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from solver_mcp.pictures.answer import Answer, against
from solver_mcp.pictures.catalogue import Cell, Elements
from solver_mcp.pictures.sketch import Activity
from solver_mcp.pictures.timescale import DAY, When, is_dated, is_readable

MOST_LISTED, _MOST_CALENDARS = 20_000, 1000


class Kind(Enum):
    PLAIN = auto()
    CLOCK = auto()
    DATE = auto()
    """The cells of these two are local minutes, which `timescale` spells."""


class Column(NamedTuple):
    title: str
    cells: Sequence[Cell]
    kind: Kind = Kind.PLAIN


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


class Lists:
    def __init__(self, answer: Answer) -> None:
        self.answer, self._catalogue = answer, answer.catalogue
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
        named = ([(x, y) for x, y in self.answer.column(each).items() if y] for each in people)
        return [
            Handout(name, list(map(self.line, held)), False)
            for column in named
            for name, held in sorted(self._grouped(column).items())
        ]

    @cached_property
    def handouts(self) -> list[Handout]:
        is_product = bool(self._catalogue.parts)
        return self.by_person or [x for x in self.by_value if x.lines and not is_product]

    @property
    def has_dates(self) -> bool:
        return bool(self._scale) and any(x.is_dated for each in self.handouts for x in each.lines)

    @property
    def fit_calendars(self) -> bool:
        return len(self.handouts) <= _MOST_CALENDARS and len(self._assignments) <= MOST_LISTED

    def whole(self) -> list[Column]:
        """Value by value, and then the unassigned."""
        lines = [x for each in self.by_value for x in each.lines if x.activity is Activity.WORK]
        lines += [self.line(x) for x, value in self._assignments.items() if value is None]
        return self._columns(lines, with_value=True, without=())

    def of(self, handout: Handout, without: Iterable[str] = ()) -> list[Column]:
        unsaid = {*without, *self._catalogue.entities.time_columns}
        return self._columns(handout.lines, with_value=not handout.is_value, without=unsaid)

    def totals(self, handouts: Sequence[Handout]) -> list[Column]:
        sketch, are_values = self.answer.sketch, handouts[0].is_value
        spans = [_span([x.when for x in each.lines if x.when]) for each in handouts]
        departs = any(x.activity is Activity.DEPARTURE for each in handouts for x in each.lines)
        words = (
            ("Departure", "Return" if sketch.is_closed else "End") if departs else ("From", "To")
        )
        columns = [
            Column(self._value_title if are_values else "Name", [each.name for each in handouts]),
            Column("Count", [len(each.entities) for each in handouts]),
            Column("Hours", list(map(self.hours, handouts))),
            *self.time_columns(spans, *words),
        ]
        for name, rule in sketch.rules.items() if are_values else ():
            loads = [rule.by_value.get(each.name) for each in handouts]
            columns.append(Column(name, [x and x.total for x in loads]))
            columns.append(Column(f"{name}: min", [x and x.low for x in loads]))
            columns.append(Column(f"{name}: max", [x and x.high for x in loads]))
        if are_values:
            notes = [against(sketch.value_marks.get(each.name, ())) for each in handouts]
            columns.append(Column("Notes", notes))
        return _filled(columns)

    def hours(self, handout: Handout) -> float | None:
        """A vehicle's from departure to return. Else the entities' `hours`, or their lengths."""
        whens = [line.when for line in handout.lines if line.when] if self._scale else []
        if handout.lines and handout.lines[0].activity is Activity.DEPARTURE:
            whens = list(filter(None, [_span(whens)]))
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

    def time_columns(
        self, whens: Sequence[When | None], start: str = "Start", end: str = "End"
    ) -> list[Column]:
        """The date, the start, the last date if any differs, and the end."""
        if not (scale := self._scale) or not all(is_readable(t) for x in whens if x for t in x[:2]):
            return [
                Column(title, [x and x[side] for x in whens])
                for side, title in enumerate((start, end))
            ]
        local = [x and When(scale.local(x.start), scale.local(x.end), x[2]) for x in whens]
        firsts = [_day(x.start) if x else None for x in local]
        lasts = [_day(max(x.start, x.end - x.is_whole_days)) if x else None for x in local]
        timed = [None if not x or x.is_whole_days else x for x in local]
        return [
            Column("Date", firsts, Kind.DATE),
            Column(start, [x and x.start for x in timed], Kind.CLOCK),
            Column("End date", lasts if lasts != firsts else [None] * len(lasts), Kind.DATE),
            Column(end, [x and x.end for x in timed], Kind.CLOCK),
        ]

    def _columns(
        self, lines: Sequence[Line], *, with_value: bool, without: Iterable[str]
    ) -> list[Column]:
        answer, own = self.answer, self._catalogue.entities
        names = [line.entity or "" for line in lines]
        columns = [Column(own.noun.capitalize() or "Name", [line.name for line in lines])]
        if with_value:
            columns += self._value_columns([self._assignments[name] for name in names])
        columns.append(Column("No.", list(map(answer.positions.get, names))))
        columns.append(Column("Trip", list(map(self._trips.get, names))))
        columns += self._times_of(lines)
        columns.append(Column("Notes", [name and answer.remark(name) for name in names]))
        rows = list(map(self._rows.get, names))
        columns += _own_columns(own, rows, set(without))
        return _filled(columns)

    def _value_columns(self, chosen: Sequence[str | None]) -> list[Column]:
        values, parts = self._catalogue.values, self._catalogue.parts
        if self.answer.is_project and all(chosen):
            return []
        named: dict[str, Mapping[str, Cell]] = {
            x.capitalize(): dict(zip(values.ids, values.columns[x], strict=True))
            for x in parts
            if x in values.columns
        }
        return [
            Column(title, [of.get(x, x) if x else "(unassigned)" for x in chosen])
            for title, of in (named or {self._value_title: {}}).items()
        ]

    def _times_of(self, lines: Sequence[Line]) -> list[Column]:
        """A vehicle's list says when it arrives and leaves, and the start only if it waits."""
        if not lines or lines[0].activity is not Activity.DEPARTURE:
            return self.time_columns([line.when for line in lines])
        columns = self.time_columns([line.when for line in lines], end="Leave")
        start, leave = columns[len(columns) // 4], columns[-1]
        local = self._scale.local if self._scale else float
        arrivals = [None if x.arrival is None else local(x.arrival) for x in lines]
        is_stay = [x.activity not in (Activity.DEPARTURE, Activity.RETURN) for x in lines]
        starts = [x if stays else None for x, stays in zip(start.cells, is_stay, strict=True)]
        leaves = [
            None if line.activity is Activity.RETURN else time
            for line, time in zip(lines, leave.cells, strict=True)
        ]
        return [
            *columns[: len(columns) // 4],
            start._replace(title="Arrive", cells=arrivals),
            start._replace(cells=starts),
            leave._replace(cells=leaves),
        ]

    def _grouped(self, pairs: Iterable[tuple[str, Cell]]) -> dict[str, list[str]]:
        held = defaultdict(list)
        for entity, name in sorted(pairs, key=lambda each: self._ranks[each[0]]):
            if name is not None:
                held[str(name)].append(entity)
        return held

    @cached_property
    def _ranks(self) -> Mapping[str, tuple[float, ...]]:
        """By place in a list, time, period and slot, and at last as in the spec."""
        answer, sketch = self.answer, self.answer.sketch
        periods = {x: n for n, x in enumerate(sketch.periods.order)}
        slots = sketch.factors[0] if sketch.factors else None
        order = {x: n for n, x in enumerate(slots.order if slots else ())}
        return {
            name: (
                answer.positions.get(name, 0),
                when.start if (when := answer.times.get(name)) else 0,
                periods.get(sketch.periods.of.get(name, ""), 0),
                order.get(slots.of.get(value or "", ""), 0) if slots else 0,
                self._rows.get(name, 0),
            )
            for name, value in self._assignments.items()
        }

    def line(self, entity: str) -> Line:
        when = self.answer.times.get(entity)
        date = self.answer.date_of(entity, self._assignments[entity])
        return Line(entity, when and _on(date, when))

    def dated(self, value: str, when: When) -> When:
        return _on(self.answer.date_of(self.answer.routes[value][0], value), when)

    def _itinerary(self, value: str, held: Sequence[str]) -> list[Line]:
        if not held or not (steps := self.answer.sketch.steps.get(value)):
            return list(map(self.line, held))
        lines, date = [], self.answer.date_of(held[0], value)
        for activity, entity, arrival, start, end in steps:
            when = _on(date, When(start, end))
            arrived = None if arrival is None else arrival + when.start - start
            lines.append(Line(entity or activity.value, when, activity, arrived))
        return lines

    @cached_property
    def _trips(self) -> dict[str, int]:
        """From 1, and only if some list has several."""
        found = {}
        for steps in self.answer.sketch.steps.values():
            trip = 0
            for step in steps:
                trip += step.activity is Activity.DEPARTURE
                if step.entity:
                    found[step.entity] = trip
        return found if max(found.values(), default=0) > 1 else {}

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self._catalogue.entities.ids)}

    @cached_property
    def _given_hours(self) -> dict[str, Cell]:
        return self.answer.column("hours")

    @property
    def _value_title(self) -> str:
        return self._catalogue.values.noun.capitalize() or "Assigned to"


def _on(date: float, when: When) -> When:
    return when if not date or is_dated(when.start) else When(date + when.start, date + when.end)


def _day(minutes: float) -> float | None:
    return minutes - minutes % DAY if is_dated(minutes) else None


def _span(whens: Sequence[When]) -> When | None:
    if not whens:
        return None
    is_whole_days = all(when.is_whole_days for when in whens)
    return When(min(x.start for x in whens), max(x.end for x in whens), is_whole_days)


def _own_columns(own: Elements, rows: Sequence[int | None], without: set[str]) -> Iterator[Column]:
    for name, cells in own.columns.items():
        if name not in without:
            yield Column(name, [None if row is None else cells[row] for row in rows])


def _filled(columns: Sequence[Column]) -> list[Column]:
    first, *rest = columns
    return [first, *(x for x in rest if any(cell not in (None, "") for cell in x.cells))]
