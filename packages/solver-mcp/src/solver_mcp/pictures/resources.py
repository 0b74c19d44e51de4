"""Each resource's load over time, under the Gantt chart and on its axis."""

from collections.abc import Iterator

from markupsafe import Markup

from mcp_shared.pages.axes import Scale
from mcp_shared.pages.markup import box, fitted, line, number, text
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.sketch import Profile

PITCH = 46
_MARGIN = 8


def load_shapes(answer: Answer, x: Scale, top: float) -> Iterator[Markup]:
    for row, profile in enumerate(answer.sketch.profiles):
        yield from _row(answer, profile, x, top + PITCH * (row + 1))


def _row(answer: Answer, profile: Profile, x: Scale, floor: float) -> Iterator[Markup]:
    most = max(profile.capacity, *(load for *_, load in profile.periods)) or 1
    y = Scale(0, most, floor, floor - PITCH + _MARGIN, 1)
    yield text(x.start - 18, floor - PITCH / 2, fitted(profile.name, x.start - 20), "end")
    for *times, load in profile.periods:
        start, end = map(answer.on_clock, times)
        span = " to ".join(map(answer.spell_time, (start, end)))
        tip = f"{profile.name}: {number(load)} of {number(profile.capacity)} · {span}"
        look = "sheer bad" if load > profile.capacity else "sheer c0"
        yield box(x(start), y(load), x(end) - x(start), floor - y(load), look, data_tip=tip)
    limit = y(profile.capacity)
    yield line([(x.start, floor), (x.end, floor)], "rule")
    yield line([(x.start, limit), (x.end, limit)], "line thin dashed plain")
    yield text(x.end + 6, limit, number(profile.capacity), "faint start")
