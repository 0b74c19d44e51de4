"""Entities that have times, as a Gantt chart."""

from collections.abc import Iterator
from itertools import chain

from mcp_shared.pages.gantt import WIDTH, Gantt, Span
from mcp_shared.pages.markup import drawing, first_of
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.resources import PITCH, load_shapes
from solver_mcp.pictures.sketch import Activity, Step

_UNASSIGNED = "(unassigned)"
_MOST_ROWS = 24


def schedule_section(answer: Answer) -> Iterator[Section]:
    times, sketch = answer.timing.times, answer.sketch
    is_own = answer.result.schedule is not None or answer.catalogue.entities.times
    if not is_own or len({time for when in times.values() for time in when[:2]}) < 2:
        return
    rows = {
        _UNASSIGNED if value is None else value: spans
        for value, held in answer.by_value.items()
        if (spans := [_span(answer, each) for each in held if each in times])
    }
    if answer.is_project:
        rows = _by_task(answer, [span for spans in rows.values() for span in spans])
    drawn = sum(map(len, rows.values()))
    for value in rows.keys() & sketch.steps.keys():
        pauses = (x for x in sketch.steps[value] if x.activity in (Activity.BREAK, Activity.RELOAD))
        rows[value] += [_pause(answer, step) for step in pauses if step.end > step.start]
    legs = {x: [answer.timing.when(*leg)[:2] for leg in own] for x, own in sketch.legs.items()}
    alarms = [x for x, rules in sketch.value_marks.items() if answer.gravity(rules) == "broken"]
    names = [profile.name for profile in sketch.profiles]
    chart = Gantt(
        rows, answer.timing.spell_time if answer.catalogue.timescale else None, legs, alarms, names
    )
    shapes = chain(chart.shapes(), load_shapes(answer, chart))
    height = chart.height + (PITCH * len(names) + 8) * bool(names)
    picture = drawing(WIDTH, height, "The schedule", shapes)
    notes = [
        "A line is travel or a changeover, and a gap is waiting." * any(legs.values()),
        "Below is each resource's load; the dashed line is its max." * bool(names),
        first_of(drawn, len(times), answer.noun),
        first_of(len(names), sketch.resources, "resources"),
    ]
    body = explorable(picture, searchable=True, key=legend(answer.key))
    yield Section("Schedule", body, " ".join(filter(None, notes)))


def _by_task(answer: Answer, spans: list[Span]) -> dict[str, list[Span]]:
    """Where there is no value to choose: a row for each, or for each kind if they are many."""
    rows: dict[str, list[Span]] = {}
    for span in sorted(spans):
        kind = answer.sketch.kinds.of.get(span.label, "")
        if len(spans) <= _MOST_ROWS:
            rows[span.label] = [span._replace(label="")]
        else:
            rows.setdefault(kind, []).append(span)
    return rows


def _span(answer: Answer, entity: str) -> Span:
    start, end, _ = answer.timing.times[entity]
    return Span(
        start, end, entity, answer.tip(entity), answer.look(entity), answer.positions.get(entity)
    )


def _pause(answer: Answer, step: Step) -> Span:
    when = answer.timing.when(step.start, step.end)
    tip = f"{step.name} · {answer.timing.spell(when)}"
    return Span(when.start, when.end, step.activity.value, tip, "plain")
