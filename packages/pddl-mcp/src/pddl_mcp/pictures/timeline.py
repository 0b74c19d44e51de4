"""A temporal plan as bars, with a line at the present moment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from markupsafe import Markup

from mcp_shared.pages.gantt import WIDTH, Gantt, Span
from mcp_shared.pages.markup import colour, line, number
from mcp_shared.pages.stepper import Pose, Scene, Still
from mcp_shared.pages.trace import MOST_STEPS


class TimedStep(Protocol):
    action: str
    arguments: list[str]
    start: float | None
    duration: float | None


def timeline(plan: Sequence[TimedStep]) -> Scene:
    rows: dict[str, list[Span]] = defaultdict(list)
    looks: dict[str, str] = {}
    spans = []
    for place, step in enumerate(plan[:MOST_STEPS], 1):
        start, label = step.start or 0, " ".join(step.arguments) or step.action
        end = start + (step.duration or 0)
        look = looks.setdefault(step.action, colour(len(looks)))
        tip = f"Step {place:,}: {timed_caption(step)}"
        spans.append(Span(start, end, label, tip, look, step=place))
        rows[step.action].append(spans[-1])
    chart = Gantt(rows)

    def poses(still: Still) -> dict[str, Pose]:
        if still.moment is None:
            return {"now": Pose(chart.x.start, 0), "here": Pose(chart.x.start, 0)}
        span = spans[still.moment.step - 1]
        x = chart.x(span.end if still.moment.is_end else span.start)
        return {"now": Pose(x, 0), "here": Pose(x, chart.middles[span])}

    sprites = {"now": line([(0, 22), (0, chart.height - 22)], "bad"), "here": Markup()}
    hint = "Point at a bar to see its step, or click to go there."
    size, bars = (WIDTH, chart.height), list(chart.shapes())
    return Scene("The steps in time", *size, bars, sprites, poses, 0.9, ["here"], hint)


def timed_caption(step: TimedStep) -> str:
    call, start = f"({' '.join([step.action, *step.arguments])})", step.start or 0
    if step.duration is None:
        return f"{call} at {number(start)}"
    return f"{call} from {number(start)} to {number(start + step.duration)}"
