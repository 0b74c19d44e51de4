"""A temporal plan as bars, with a line at the present moment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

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
    for step in plan[:MOST_STEPS]:
        start, label = step.start or 0, " ".join(step.arguments)
        end = start + (step.duration or 0)
        look = looks.setdefault(step.action, colour(len(looks)))
        tip = f"{step.action} {label}: {number(start)} to {number(end)}"
        spans.append(Span(start, end, label, tip, look))
        rows[step.action].append(spans[-1])
    chart = Gantt(rows)

    def poses(still: Still) -> dict[str, Pose]:
        if still.moment is None:
            return {"now": Pose(chart.x.start, 0)}
        span = spans[still.moment.step - 1]
        return {"now": Pose(chart.x(span.end if still.moment.is_end else span.start), 0)}

    now = line([(0, 2), (0, chart.height - 22)], "bad")
    bars = list(chart.shapes())
    return Scene("The steps in time", WIDTH, chart.height, bars, {"now": now}, poses, whole=False)


def timed_caption(step: TimedStep) -> str:
    call, start = f"({' '.join([step.action, *step.arguments])})", step.start or 0
    if step.duration is None:
        return f"{call} at {number(start)}"
    return f"{call} from {number(start)} to {number(start + step.duration)}"
