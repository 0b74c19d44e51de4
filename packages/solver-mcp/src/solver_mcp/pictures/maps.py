"""Entities and values at their coordinates, joined by routes or else by spokes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from mcp_shared.pages.markup import (
    COLOURS,
    arrowhead,
    box,
    clipped,
    drawing,
    first_of,
    line,
    tag,
    told_apart,
    width_of,
)
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend
from solver_mcp.pictures.answer import Answer, against
from solver_mcp.pictures.sketch import Chart, Pair

_WIDEST, _TALLEST, _SIDE, _MARGIN = 760, 500, 60, 30
_MOST_NAMED = 60


class _Sheet(NamedTuple):
    stops: Mapping[str, Pair]
    homes: Mapping[str, Pair]
    width: float
    height: float

    @property
    def is_sparse(self) -> bool:
        return len(self.stops) <= _MOST_NAMED


def map_section(answer: Answer) -> Iterator[Section]:
    if not (chart := answer.chart):
        return
    sheet, looks = _projected(chart), answer.value_colours
    shown = {name: sheet.stops[name] for name in answer.entities if name in sheet.stops}
    shapes = [*_lines(answer, sheet), *_dots(answer, shown), *_homes(answer, sheet.homes)]
    shapes += _names(answer, sheet)
    marks = answer.sketch.value_marks
    named = {f"{x} ({against(marks[x])})" if x in marks else x: y for x, y in looks.items()}
    key = legend((named if len(looks) <= COLOURS else {}) | answer.mark_key)
    picture = drawing(sheet.width, sheet.height, "A map of the answer", shapes, least=0.3)
    notes = [
        f"Across: {clipped(chart.across, 40)}. Up: {clipped(chart.up, 40)}. Lines are straight.",
        "A square is where a route starts." if answer.routes and sheet.homes else "",
        first_of(len(shown), len(answer.result.assignments), answer.noun),
    ]
    body = explorable(picture, searchable=True, key=key)
    yield Section("Routes" if answer.routes else "Map", body, " ".join(notes))


def _projected(chart: Chart) -> _Sheet:
    xs, ys = zip(*chart.entities.values(), *chart.values.values(), strict=True)
    middle, top = (min(xs) + max(xs)) / 2, max(ys)
    wide, tall = (max(xs) - min(xs)) * chart.stretch, top - min(ys)
    unit = max(wide / _WIDEST, tall / _TALLEST) or 1
    width = max(wide / unit, _TALLEST / 2) + 2 * _SIDE

    def placed(points: Mapping[str, Pair]) -> dict[str, Pair]:
        return {
            name: (
                round(width / 2 + (x - middle) * chart.stretch / unit, 1),
                round(_MARGIN + (top - y) / unit, 1),
            )
            for name, (x, y) in points.items()
        }

    return _Sheet(placed(chart.entities), placed(chart.values), width, tall / unit + 2 * _MARGIN)


def _lines(answer: Answer, sheet: _Sheet) -> Iterator[Markup]:
    for value, look in answer.value_colours.items():
        home = [sheet.homes[value]] if value in sheet.homes else []
        held = answer.routes[value] if answer.routes else answer.by_value[value]
        if answer.routes:
            for trip in (answer.result.trips or {}).get(value) or [list(held)]:
                stops = [sheet.stops[each] for each in trip if each in sheet.stops]
                course = _route(home, stops, look, answer.sketch.is_closed, sheet.is_sparse)
                yield tag("g", *course, data_find=value)
        elif home:
            for entity in filter(sheet.stops.__contains__, held):
                yield line(
                    [*home, sheet.stops[entity]], f"thin {look}", data_find=answer.tip(entity)
                )


def _route(
    home: Sequence[Pair], stops: Sequence[Pair], look: str, is_closed: bool, has_arrows: bool
) -> Iterator[Markup]:
    """On a crowded map the legs to and from a depot are faint, since many routes share it."""
    yield line(stops, look)
    legs = [(a, b) for a in home for b in stops[:1]]
    legs += [(a, b) for a in stops[-1:] for b in home if is_closed]
    yield from (line(leg, f"{look} {'' if has_arrows else 'thin'}") for leg in legs)
    for a, b in (*legs, *pairwise(stops)) if has_arrows else legs[:1]:
        if math.dist(a, b) > 24:
            yield arrowhead(((a[0] + b[0]) / 2, (a[1] + b[1]) / 2), a, b, f"solid {look}")


def _dots(answer: Answer, points: Mapping[str, Pair]) -> Iterator[Markup]:
    """In the order of the routes, which the arrow keys then follow."""
    radius = 6 if len(points) <= _MOST_NAMED else 4 if len(points) <= 400 else 2.5
    for value, held in answer.by_value.items():
        shape = "solid" if value is None else f"solid {answer.value_colours[value]}"
        for entity in filter(points.__contains__, held):
            (x, y), mark = points[entity], answer.mark(entity)
            size, tip = radius + 2 * bool(mark), answer.tip(entity)
            yield tag("circle", cx=x, cy=y, r=size, class_=f"spot {shape} {mark}", data_tip=tip)


def _sharing(homes: Mapping[str, Pair]) -> dict[Pair, list[str]]:
    sharing = defaultdict(list)
    for value, point in homes.items():
        sharing[point].append(value)
    return sharing


def _homes(answer: Answer, homes: Mapping[str, Pair]) -> Iterator[Markup]:
    for (x, y), values in _sharing(homes).items():
        look = answer.value_colours.get(values[0], "plain") if len(values) == 1 else "plain"
        rules = answer.sketch.value_marks.get(values[0], ()) if len(values) == 1 else ()
        tip, mark = clipped(f"{', '.join(values)} {against(rules)}".strip()), answer.gravity(rules)
        yield box(x - 8, y - 8, 16, 16, f"spot tint thick {look} {mark}", rx=3, data_tip=tip)


def _names(answer: Answer, sheet: _Sheet) -> Iterator[Markup]:
    """Each above its point or else below it, and left out where it would cover another."""
    homes = _sharing(sheet.homes)
    named = [(x[0], at) for at, x in homes.items() if len(x) == 1 and len(homes) <= _MOST_NAMED]
    named += sheet.stops.items() if sheet.is_sparse else ()
    taken = [(x, y, 6.0) for _, (x, y) in named]
    labels = told_apart((name for name, _ in named), 130, 11)
    for name, (x, y) in named:
        half = width_of(labels[name], 11) / 2
        for level in (y - 16, y + 16):
            if all(abs(x - a) > half + reach or abs(level - b) > 11 for a, b, reach in taken):
                taken.append((x, level, half))
                words = answer.tip(name) if name in answer.result.assignments else name
                look = "small halo optional"
                # In ems, and from the edge inwards: on a phone the text is larger than the map.
                side = " start" * (x < 1.5 * _SIDE) + " end" * (x > sheet.width - 1.5 * _SIDE)
                at = {"x": x + {" start": -half, " end": half}.get(side, 0), "y": y}
                lift = "1.3em" if level > y else "-1.3em"
                yield tag("text", labels[name], **at, dy=lift, class_=look + side, data_find=words)
                break
