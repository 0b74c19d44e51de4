"""Lists as columns, for the page and the files alike."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from solver_mcp.pictures.answer import Answer, against
from solver_mcp.pictures.catalogue import Cell
from solver_mcp.pictures.lists import Handout, Line, Lists
from solver_mcp.pictures.sketch import Activity
from solver_mcp.pictures.timescale import DAY, Timescale, When, is_dated, is_readable


class Kind(Enum):
    PLAIN = auto()
    CLOCK = auto()
    DATE = auto()
    """The cells of these two are local minutes, which `timescale` spells."""


class Column(NamedTuple):
    title: str
    cells: Sequence[Cell]
    kind: Kind = Kind.PLAIN


class TimeColumns(NamedTuple):
    date: Column
    start: Column
    end_date: Column
    """Empty if all end on the day on which they start."""
    end: Column


def whole_table(lists: Lists) -> list[Column]:
    """Value by value, and then the unassigned."""
    chosen = lists.answer.result.assignments
    lines = [x for each in lists.by_value for x in each.lines if x.activity is Activity.WORK]
    lines += [lists.line(name) for name, value in chosen.items() if value is None]
    times = time_columns(lists.answer.catalogue.timescale, [line.when for line in lines])
    return _table(lists, lines, times, with_value=True, without=())


def handout_table(lists: Lists, handout: Handout, without: Collection[str] = ()) -> list[Column]:
    catalogue, lines = lists.answer.catalogue, handout.lines
    times = time_columns(catalogue.timescale, [line.when for line in lines])
    shown = _stays(catalogue.timescale, lines, times) if handout.departure else times
    unsaid = {*without, *catalogue.entities.time_columns}
    return _table(lists, lines, shown, with_value=not handout.is_value, without=unsaid)


def totals_table(lists: Lists, handouts: Sequence[Handout]) -> list[Column]:
    answer, sketch, are_values = lists.answer, lists.answer.sketch, handouts[0].is_value
    words = "From", "To"
    if any(each.departure for each in handouts):
        words = "Departure", "Return" if sketch.is_closed else "End"
    columns = [
        Column(_value_title(answer) if are_values else "Name", [each.name for each in handouts]),
        Column("Count", [len(each.entities) for each in handouts]),
        Column("Hours", list(map(lists.hours, handouts))),
        *time_columns(answer.catalogue.timescale, [each.span for each in handouts], *words),
    ]
    if are_values:
        trips = answer.result.trips or {}
        columns.append(Column("Trips", [len(trips.get(x.name, ())) or None for x in handouts]))
        for name, rule in sketch.rules.items():
            loads = [rule.by_value.get(each.name) for each in handouts]
            columns.append(Column(name, [x and x.total for x in loads]))
            columns.append(Column(f"{name}: min", [x and x.low for x in loads]))
            columns.append(Column(f"{name}: max", [x and x.high for x in loads]))
        columns.append(
            Column("Notes", [against(sketch.value_marks.get(x.name, ())) for x in handouts])
        )
    return _filled(columns)


def time_columns(
    scale: Timescale | None, whens: Sequence[When | None], start: str = "Start", end: str = "End"
) -> TimeColumns:
    nothing = [None] * len(whens)
    if not scale or not all(is_readable(x.start) and is_readable(x.end) for x in whens if x):
        starts, ends = ([x and x[side] for x in whens] for side in (0, 1))
        return TimeColumns(
            Column("", nothing), Column(start, starts), Column("", nothing), Column(end, ends)
        )
    if scale.offsets:
        whens = [x and When(scale.local(x.start), scale.local(x.end), x[2]) for x in whens]
    firsts = [_day(x.start) if x else None for x in whens]
    lasts = [_day(max(x.start, x.end - x.is_whole_days)) if x else None for x in whens]
    timed = [None if not x or x.is_whole_days else x for x in whens]
    return TimeColumns(
        Column("Date", firsts, Kind.DATE),
        Column(start, [x and x.start for x in timed], Kind.CLOCK),
        Column("End date", nothing if lasts == firsts else lasts, Kind.DATE),
        Column(end, [x and x.end for x in timed], Kind.CLOCK),
    )


def _stays(scale: Timescale | None, lines: Sequence[Line], times: TimeColumns) -> list[Column]:
    """A vehicle arrives, starts and leaves. A departure and a return have one of these each."""

    def but_for(column: Column, *activities: Activity) -> list[Cell]:
        cells = zip(lines, column.cells, strict=True)
        return [None if line.activity in activities else cell for line, cell in cells]

    local, kind = scale.local if scale else float, times.start.kind
    return [
        times.date,
        Column("Arrive", [None if x.arrival is None else local(x.arrival) for x in lines], kind),
        Column("Start", but_for(times.start, Activity.DEPARTURE, Activity.RETURN), kind),
        Column("Leave", but_for(times.end, Activity.RETURN), kind),
    ]


def _table(
    lists: Lists,
    lines: Sequence[Line],
    times: Sequence[Column],
    *,
    with_value: bool,
    without: Collection[str],
) -> list[Column]:
    answer, own = lists.answer, lists.answer.catalogue.entities
    names = [line.entity or "" for line in lines]
    rows = list(map(lists.rows.get, names))
    return _filled(
        [
            Column(own.noun.capitalize() or "Name", [line.name for line in lines]),
            *(_value_columns(answer, names) if with_value else ()),
            Column("No.", list(map(answer.positions.get, names))),
            Column("Trip", list(map(answer.trips.get, names))),
            *times,
            Column("Notes", [name and answer.remark(name) for name in names]),
            *(
                Column(title, [None if row is None else cells[row] for row in rows])
                for title, cells in own.columns.items()
                if title not in without
            ),
        ]
    )


def _value_columns(answer: Answer, entities: Sequence[str]) -> list[Column]:
    """One for each part of a product."""
    values, chosen = answer.catalogue.values, [answer.result.assignments[x] for x in entities]
    if answer.is_project and all(chosen):
        return []
    parts: dict[str, Mapping[str, Cell]] = {
        name.capitalize(): dict(zip(values.ids, values.columns[name], strict=True))
        for name in answer.catalogue.parts
        if name in values.columns
    }
    return [
        Column(title, [of.get(x, x) if x else "(unassigned)" for x in chosen])
        for title, of in (parts or {_value_title(answer): {}}).items()
    ]


def _value_title(answer: Answer) -> str:
    return answer.catalogue.values.noun.capitalize() or "Assigned to"


def _day(minutes: float) -> float | None:
    return minutes - minutes % DAY if is_dated(minutes) else None


def _filled(columns: Sequence[Column]) -> list[Column]:
    first, *rest = columns
    return [first, *(x for x in rest if any(cell not in (None, "") for cell in x.cells))]
