"""Entities and values at their coordinates, joined by routes or else by spokes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from markupsafe import Markup

from mcp_shared.pages.markup import (
    COLOURS,
    arrowhead,
    box,
    clipped,
    colour,
    drawing,
    first_of,
    joined,
    line,
    tag,
    text,
)
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.sketch import Pair

_WIDTH, _HEIGHT, _MARGIN = 900, 560, 36
_MOST_NAMED = 40


def map_section(answer: Answer) -> Iterator[Section]:
    sketch, routes = answer.sketch, answer.routes
    if not sketch.entity_points or not (routes or sketch.value_points):
        return
    stops, homes, height = _projected(sketch.entity_points, sketch.value_points)
    used = [value for value in answer.by_value if value is not None]
    looks = {value: colour(index) for index, value in enumerate(used)}
    is_sparse = len(stops) <= _MOST_NAMED
    shapes: list[Markup] = []
    for value, look in looks.items():
        home = [homes[value]] if value in homes else []
        if routes:
            course = [stops[each] for each in routes[value] if each in stops]
            shapes += _route(home, course, look, sketch.is_closed, is_sparse)
        elif home:
            held = (stops[each] for each in answer.by_value[value] if each in stops)
            shapes += [line([*home, stop], f"thin {look}") for stop in held]
    radius = 6 if is_sparse else 4 if len(stops) <= 400 else 2.5
    for holder, held_here in answer.by_value.items():
        shape = "hollow" if holder is None else f"solid {looks[holder]}"
        for entity in filter(stops.__contains__, held_here):
            (x, y), look = stops[entity], f"{shape} {answer.mark(entity)}"
            shapes.append(
                tag("circle", cx=x, cy=y, r=radius, class_=look, data_tip=answer.tip(entity))
            )
            shapes += [text(x, y - 15, clipped(entity, 16), "small halo")] if is_sparse else []
    shapes += _homes(homes, looks)
    key = legend((looks if len(looks) <= COLOURS else {}) | answer.mark_key)
    chart = explorable(drawing(_WIDTH, height, "A map of the answer", shapes), searchable=True)
    cut = first_of(len(stops), len(answer.result.assignments), "entities")
    note = f"Squares are values, and hollow dots unassigned entities. Lines are straight. {cut}"
    yield Section("Routes" if routes else "Map", joined([key, chart]), note)


def _projected(
    entities: Mapping[str, Pair], values: Mapping[str, Pair]
) -> tuple[dict[str, Pair], dict[str, Pair], float]:
    xs, ys = zip(*entities.values(), *values.values(), strict=True)
    middle, top = (min(xs) + max(xs)) / 2, max(ys)
    wide, tall = max(xs) - min(xs), top - min(ys)
    unit = max(wide / (_WIDTH - 4 * _MARGIN), tall / (_HEIGHT - 2 * _MARGIN)) or 1
    stops, homes = (
        {
            name: (round(_WIDTH / 2 + (x - middle) / unit, 1), round(_MARGIN + (top - y) / unit, 1))
            for name, (x, y) in each.items()
        }
        for each in (entities, values)
    )
    return stops, homes, tall / unit + 2 * _MARGIN


def _route(
    home: Sequence[Pair], stops: Sequence[Pair], look: str, is_closed: bool, has_arrows: bool
) -> Iterator[Markup]:
    """Legs to and from a depot are faint, since many routes share it."""
    yield line(stops, look)
    legs = [(a, b) for a in home for b in stops[:1]]
    legs += [(a, b) for a in stops[-1:] for b in home if is_closed]
    yield from (line(leg, f"{look} {'' if has_arrows else 'thin'}") for leg in legs)
    for a, b in (*legs, *pairwise(stops)) if has_arrows else legs[:1]:
        if math.dist(a, b) > 24:
            yield arrowhead(((a[0] + b[0]) / 2, (a[1] + b[1]) / 2), a, b, f"solid {look}")


def _homes(homes: Mapping[str, Pair], looks: Mapping[str, str]) -> Iterator[Markup]:
    sharing = defaultdict(list)
    for value, point in homes.items():
        sharing[point].append(value)
    for (x, y), values in sharing.items():
        look = looks.get(values[0], "plain") if len(values) == 1 else "plain"
        yield box(
            x - 8, y - 8, 16, 16, f"tint thick {look}", rx=3, data_tip=clipped(", ".join(values))
        )
        if len(values) == 1 and len(sharing) <= _MOST_NAMED:
            yield text(x, y + 19, clipped(values[0], 20), "halo")
