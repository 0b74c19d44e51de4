"""Each resource's load over time, under the Gantt chart and on its axis."""

from collections.abc import Iterator

from markupsafe import Markup

from mcp_shared.pages.axes import Scale
from mcp_shared.pages.gantt import Gantt
from mcp_shared.pages.markup import box, line, number, text
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.sketch import Profile

PITCH = 46
_MARGIN = 8


def load_shapes(answer: Answer, chart: Gantt) -> Iterator[Markup]:
    names = []
    for row, profile in enumerate(answer.sketch.profiles, 1):
        floor = chart.height + PITCH * row
        yield from _row(answer, profile, chart.x, floor)
        names.append(chart.name(profile.name, floor - PITCH / 2))
    if names:
        yield chart.margin(names, chart.height, PITCH * len(names) + 2)


def _row(answer: Answer, profile: Profile, x: Scale, floor: float) -> Iterator[Markup]:
    most = max(profile.capacity, *(load for *_, load in profile.periods)) or 1
    y = Scale(0, most, floor, floor - PITCH + _MARGIN, 1)
    for *times, load in profile.periods:
        start, end, _ = when = answer.timing.when(*times)
        share = f"{number(load)} of {number(profile.capacity)}"
        tip = f"{profile.name}: {share} · {answer.timing.spell(when)}"
        look = "sheer bad" if load > profile.capacity else "sheer c0"
        yield box(x(start), y(load), x(end) - x(start), floor - y(load), look, data_tip=tip)
    limit = y(profile.capacity)
    yield line([(x.start, floor), (x.end, floor)], "rule")
    yield line([(x.start, limit), (x.end, limit)], "line thin dashed plain")
    yield text(x.end + 6, limit, number(profile.capacity), "faint start")
