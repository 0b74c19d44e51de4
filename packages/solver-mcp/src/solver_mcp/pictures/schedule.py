"""Entities that have times, as a Gantt chart."""

from collections.abc import Iterator
from itertools import chain

from mcp_shared.pages.gantt import WIDTH, Gantt, Span
from mcp_shared.pages.markup import drawing, first_of, joined
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.resources import PITCH, load_shapes

_UNASSIGNED = "(unassigned)"
_MOST_ROWS = 24


def schedule_section(answer: Answer) -> Iterator[Section]:
    times, sketch = answer.times, answer.sketch
    if len({time for pair in times.values() for time in pair}) < 2:
        return
    rows = {
        _UNASSIGNED if value is None else value: spans
        for value, held in answer.by_value.items()
        if (spans := [_span(answer, each) for each in held if each in times])
    }
    if len(sketch.values) == 1 and answer.result.sequences is None and answer.result.schedule:
        rows = _by_task(answer, [span for spans in rows.values() for span in spans])
    legs = {
        x: [(answer.on_clock(a), answer.on_clock(b)) for a, b in y] for x, y in sketch.legs.items()
    }
    names = [profile.name for profile in sketch.profiles]
    chart = Gantt(rows, answer.spell_time if sketch.has_clock else None, legs, names_below=names)
    shapes = chain(chart.shapes(), load_shapes(answer, chart.x, chart.height))
    height = chart.height + (PITCH * len(names) + 8) * bool(names)
    body = explorable(drawing(WIDTH, height, "The schedule", shapes), searchable=True)
    notes = [
        "A line is travel or a changeover, and a gap is waiting." * any(legs.values()),
        "Below is each resource's load; the dashed line is its max." * bool(names),
        first_of(sum(map(len, rows.values())), len(times), "entities"),
        first_of(len(names), sketch.resources, "resources"),
    ]
    yield Section("Schedule", joined([legend(answer.key), body]), " ".join(filter(None, notes)))


def _by_task(answer: Answer, spans: list[Span]) -> dict[str, list[Span]]:
    """Where there is no value to choose: a row for each, or for each kind if they are many."""
    rows: dict[str, list[Span]] = {}
    for span in sorted(spans):
        kind = answer.sketch.kinds.of.get(span.label, "")
        rows.setdefault(span.label if len(spans) <= _MOST_ROWS else kind, []).append(span)
    return rows


def _span(answer: Answer, entity: str) -> Span:
    return Span(*answer.times[entity], entity, answer.tip(entity), answer.look(entity))
