"""Where entities and values lie, if the spec says so."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from mcp_shared.contract import InvalidInput
from solver_mcp.expr import Element, Expression
from solver_mcp.expr.tree import Constant
from solver_mcp.pictures.attributes import is_number
from solver_mcp.pictures.sketch import Chart, Pair

_LONGITUDE, _LATITUDE = {"lon", "lng", "long", "longitude"}, {"lat", "latitude"}
_EAST, _NORTH = {"x", "east", "easting", *_LONGITUDE}, {"y", "north", "northing", *_LATITUDE}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SAMPLE, _MOST_DIFFERENCES = 20, 12


class Axis(NamedTuple):
    name: str
    read: Callable[[Element], Any]

    def is_one_of(self, names: set[str]) -> bool:
        return any(word.lower() in names for word in _WORD.findall(self.name))


def chart_of(
    entities: Sequence[Element], values: Sequence[Element], travel: Sequence[Expression]
) -> Chart | None:
    """By the two quantities whose differences `travel` takes, or else by the usual names."""
    axes = _compared(travel, entities[:_SAMPLE])
    if len(axes) != 2:
        named = list(_attributes(entities[:_SAMPLE]))
        axes = [next((x for x in named if x.is_one_of(side)), None) for side in (_EAST, _NORTH)]
    across, up = axes
    if not across or not up:
        return None
    if across.is_one_of(_NORTH) or up.is_one_of(_EAST):
        across, up = up, across
    if not (stops := _points(entities, across, up)):
        return None
    # A degree of longitude is shorter away from the equator.
    middle = sum(y for _, y in stops.values()) / len(stops)
    is_globe = across.is_one_of(_LONGITUDE) and up.is_one_of(_LATITUDE) and abs(middle) < 90
    return Chart(
        across=across.name,
        up=up.name,
        stretch=math.cos(math.radians(middle)) if is_globe else 1,
        entities=stops,
        values=_points(values, across, up),
    )


def _compared(travel: Sequence[Expression], sample: Sequence[Element]) -> list[Axis | None]:
    """One that is written twice, as in a square, counts once."""
    distinct: dict[object, Axis | None] = {}
    for part in [part for each in travel for part in each.differences()][:_MOST_DIFFERENCES]:
        keys = [str(node.value) for node in part.tree.walk() if isinstance(node, Constant)]
        axis = Axis(".".join(x for x in keys if x != "attrs"), partial(_evaluated, part))
        distinct[axis.name, *map(axis.read, sample)] = axis
    return list(distinct.values())


def _evaluated(part: Expression, element: Element) -> Any:
    with suppress(InvalidInput):
        return part.number_or_null((element,))
    return None


def _attributes(sample: Sequence[Element]) -> Iterator[Axis]:
    """Numbers, also one level down, as in `location.lat`."""
    for element in sample:
        for key, found in element["attrs"].items():
            if is_number(found):
                yield Axis(key, partial(_attribute, key, None))
            elif isinstance(found, dict):
                for inner in list(found)[:_SAMPLE]:
                    yield Axis(f"{key}.{inner}", partial(_attribute, key, inner))


def _attribute(key: str, inner: str | None, element: Element) -> Any:
    found = element["attrs"].get(key)
    return found.get(inner) if isinstance(found, dict) else found


def _points(elements: Sequence[Element], across: Axis, up: Axis) -> dict[str, Pair]:
    found = ((each["id"], across.read(each), up.read(each)) for each in elements)
    return {name: (float(x), float(y)) for name, x, y in found if is_number(x) and is_number(y)}
