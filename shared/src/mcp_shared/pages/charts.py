"""Histograms, scatter plots and staircases."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from mcp_shared.pages.axes import Frame, round_step
from mcp_shared.pages.markup import box, line, number, tag
from mcp_shared.pages.widgets import explorable

_MOST_BINS = 30


class Point(NamedTuple):
    x: float
    y: float
    tip: str
    look: str = "c0"


def histogram(counts: Mapping[int, int] | Mapping[float, int], across: str, up: str) -> Markup:
    """`counts` says how often each value occurs."""
    step = round_step(max(counts) - min(counts), _MOST_BINS)
    exact = step <= 1 and all(value == int(value) for value in counts)
    step = 1 if exact else step
    bins: Counter[float] = Counter()
    for value, count in counts.items():
        bins[math.floor(value / step + 1e-9) * step] += count
    shift = 0.5 if exact else 0
    frame = Frame([min(bins) - 2 * shift, max(bins) + step], [0, *bins.values()], across, up)
    columns = []
    for low, count in sorted(bins.items()):
        left, right, top = frame.x(low - shift), frame.x(low - shift + step), frame.y(count)
        span = number(low) if exact else f"from {number(low)} to under {number(low + step)}"
        size = (right - left) * 0.9, frame.y(0) - top
        tip = f"{across} {span}: {count:,}"
        columns.append(box(left + size[0] / 18, top, *size, "solid c0", rx=2, data_tip=tip))
    return explorable(frame.around(*columns))


def scatter(points: Sequence[Point], across: str, up: str) -> Markup:
    frame = Frame([each.x for each in points], [0, *(each.y for each in points)], across, up)
    return explorable(frame.around(*(_dot(frame, each, "sheer") for each in sorted(points))))


def staircase(
    points: Sequence[Point], until: float, across: str, up: str, limit: float | None = None
) -> Markup:
    """Each value holds until the next. `limit` is drawn as a dashed line."""
    limits = [] if limit is None else [limit]
    frame = Frame([0, until], [*limits, *(each.y for each in points)], across, up)
    x, y = frame.x, frame.y
    corners = [
        (x(time), y(one.y))
        for one, following in pairwise([*points, points[-1]._replace(x=until)])
        for time in (one.x, following.x)
    ]
    dashed = (line([(x.start, y(each)), (x.end, y(each))], "dashed good") for each in limits)
    dots = (_dot(frame, each, "solid") for each in points)
    return explorable(frame.around(*dashed, line(corners, "c0"), *dots))


def _dot(frame: Frame, point: Point, look: str) -> Markup:
    x, y = frame.x(point.x), frame.y(point.y)
    return tag("circle", cx=x, cy=y, r=3.5, class_=f"{look} {point.look}", data_tip=point.tip)
