"""Entities that have times, as a Gantt chart."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from mcp_shared.pages.gantt import WIDTH, Gantt, Span
from mcp_shared.pages.markup import drawing, first_of, joined, number
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend
from solver_mcp.pictures.answer import Answer

_A_WEEK = 7 * 24 * 60


def schedule_section(answer: Answer) -> Iterator[Section]:
    times, clock = answer.times, _clock if answer.sketch.has_clock else None
    spell = clock or number
    rows = {
        "(unassigned)" if value is None else value: [
            Span(
                *times[x],
                x,
                answer.tip(x, f", {' to '.join(map(spell, times[x]))}"),
                answer.look(x),
            )
            for x in held
            if x in times
        ]
        for value, held in answer.by_value.items()
    }
    if not (shown := sum(map(len, rows.values()))):
        return
    chart = Gantt(rows, clock)
    body = explorable(drawing(WIDTH, chart.height, "The schedule", chart.shapes()), searchable=True)
    key = legend(answer.kind_colours | answer.mark_key)
    note = first_of(shown, len(answer.result.assignments), "entities")
    yield Section("Schedule", joined([key, body]), note)


def _clock(minutes: float) -> str:
    moment = datetime.fromtimestamp(0, UTC) + timedelta(minutes=minutes)
    return f"{moment:%H:%M}" if abs(minutes) < _A_WEEK else f"{moment:%d %b %H:%M}"
