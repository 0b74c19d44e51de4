"""`assignments.csv`: the result's own numbers, and beside them clock times and dates."""

from collections.abc import Iterator, Sequence

from solver_mcp.pictures.lists import Lists
from solver_mcp.pictures.tables import Kind, time_columns
from solver_mcp.pictures.timescale import When, clock_text, moment
from solver_mcp.results import AnswerResult

Row = Sequence[str | float | None]


def assignment_rows(lists: Lists) -> Iterator[Row]:
    head, *rows = _numbers(lists.answer.result)
    added = _readable_times(lists, [_when(lists, row) for row in rows])
    yield *head, *added
    yield from ((*row, *more) for row, *more in zip(rows, *added.values(), strict=True))


def _numbers(result: AnswerResult) -> Iterator[Row]:
    """A SEQUENCE's come list by list and a SCHEDULE's by start, and then the unassigned."""
    if (schedule := result.schedule) is None:
        yield from (("entity", "value"), *result.assignments.items())
        return
    if result.sequences is None:
        yield (head := ["entity", "value", "start", "end"])
        yield from ((x, result.assignments[x], y.start, y.end) for x, y in schedule.items())
    else:
        extras = [name for name, part in (("trip", result.trips), ("break", result.breaks)) if part]
        yield (head := ["entity", "value", "index", "start", "end", *extras])
        for value in result.sequences:
            for entity, index, start, end, more in result.timeline(value):
                yield entity, value, index, start, end, *map(more.get, extras)
    left_out = (name for name, value in result.assignments.items() if value is None)
    yield from ((name, *[None] * (len(head) - 1)) for name in left_out)


def _when(lists: Lists, row: Row) -> When | None:
    """A break has a row without an entity."""
    if row[0] is not None:
        return lists.line(str(row[0])).when
    return lists.answer.timing.dated(When(float(row[3] or 0), float(row[4] or 0)), str(row[1]))


def _readable_times(lists: Lists, times: Sequence[When | None]) -> dict[str, list[str | None]]:
    columns = time_columns(lists.answer.catalogue.timescale, times)
    if columns.start.kind is Kind.PLAIN:
        return {}
    first, start, last, end = (column.cells for column in columns)
    cells = {
        "startDate": first,
        "startTime": start,
        "endDate": last if any(last) else first,
        "endTime": end,
    }
    return {
        title: [None if x is None else spell(float(x)) for x in column]
        for (title, column), spell in zip(cells.items(), [_iso, clock_text] * 2, strict=True)
        if any(x is not None for x in column)
    }


def _iso(minutes: float) -> str:
    return moment(minutes).date().isoformat()
