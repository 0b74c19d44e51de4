"""Entities that have times, as a Gantt chart."""

from collections.abc import Iterator

from mcp_shared.pages.gantt import WIDTH, Gantt, Span
from mcp_shared.pages.markup import drawing, first_of, joined
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend
from solver_mcp.pictures.answer import Answer

_UNASSIGNED = "(unassigned)"


def schedule_section(answer: Answer) -> Iterator[Section]:
    times, sketch = answer.times, answer.sketch
    if len({time for pair in times.values() for time in pair}) < 2:
        return
    rows = {
        _UNASSIGNED if value is None else value: spans
        for value, held in answer.by_value.items()
        if (spans := [_span(answer, each) for each in held if each in times])
    }
    chart = Gantt(rows, answer.spell_time if sketch.has_clock else None, sketch.legs)
    body = explorable(drawing(WIDTH, chart.height, "The schedule", chart.shapes()), searchable=True)
    cut = first_of(sum(map(len, rows.values())), len(times), "entities")
    note = "A line is travel or a changeover, and a gap is waiting. " * bool(sketch.legs) + cut
    yield Section("Schedule", joined([legend(answer.key), body]), note)


def _span(answer: Answer, entity: str) -> Span:
    return Span(*answer.times[entity], entity, answer.tip(entity), answer.look(entity))
