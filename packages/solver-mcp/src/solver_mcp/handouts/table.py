"""`assignments.csv`: the result's own numbers, and beside them clock times and dates."""

from collections.abc import Iterator, Sequence

from solver_mcp.pictures.lists import Kind, Lists
from solver_mcp.pictures.timescale import clock_text, moment
from solver_mcp.results import AnswerResult

Row = Sequence[str | float | None]


def assignment_rows(lists: Lists) -> Iterator[Row]:
    head, *rows = _numbers(lists.answer.result)
    added = _readable_times(lists, [str(row[0]) for row in rows])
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
        yield (head := ["entity", "value", "index", "start", "end"])
        for value, entities in result.sequences.items():
            for index, entity in enumerate(entities):
                yield entity, value, index, schedule[entity].start, schedule[entity].end
    left_out = (name for name, value in result.assignments.items() if value is None)
    yield from ((name, *[None] * (len(head) - 1)) for name in left_out)


def _readable_times(lists: Lists, entities: Sequence[str]) -> dict[str, list[str | None]]:
    columns = lists.time_columns([lists.line(name).when for name in entities])
    if columns[0].kind is Kind.PLAIN:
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
