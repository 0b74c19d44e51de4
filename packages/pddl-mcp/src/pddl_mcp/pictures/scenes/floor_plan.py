"""Rooms in layers, with the doors in the gaps between them."""

import math
from collections.abc import Sequence

from mcp_shared.pages.graphs import in_layers

Point = tuple[float, float]

ROOM = 150
_GAP, _BESIDE = 56, 14
_STAGE = 1000, 440
_A_ROW = 5


class FloorPlan:
    """The layers run across or down, whichever fits the stage better."""

    def __init__(self, places: Sequence[str], doors: Sequence[Sequence[str]], tall: float) -> None:
        layers = _layers(places, doors)
        self._layer = {place: n for n, layer in enumerate(layers) for place in layer}
        self._size = ROOM, tall
        deep, broad = len(layers), max(map(len, layers))
        # A door within a layer bows into the gap after it.
        spare = _GAP * any(self._layer[a] == self._layer[b] == deep - 1 for a, b in doors)

        def extent(axis: int) -> Point:
            along = deep * (self._size[axis] + _GAP) - _GAP + spare + _BESIDE
            across = broad * (self._size[1 - axis] + _BESIDE)
            return (across, along) if axis else (along, across)

        def excess(axis: int) -> float:
            return max(1, *(a / b for a, b in zip(extent(axis), _STAGE, strict=True)))

        self._axis = axis = min((0, 1), key=excess)
        self.width, self.height = extent(axis)
        self.centres: dict[str, Point] = {}
        for n, layer in enumerate(layers):
            along = (_BESIDE + self._size[axis]) / 2 + n * (self._size[axis] + _GAP)
            for row, place in enumerate(layer):
                across = (row + (broad - len(layer) + 1) / 2) * (self._size[1 - axis] + _BESIDE)
                self.centres[place] = (across, along) if axis else (along, across)

    def door(self, a: str, b: str) -> tuple[Point, Point, Point]:
        """Where it leaves `a`, its middle, and where it enters `b`. It crosses no room."""
        step = self._layer[b] - self._layer[a]
        start, end = self._wall(a, -1 if step < 0 else 1), self._wall(b, -1 if step > 0 else 1)
        middle = [(one + other) / 2 for one, other in zip(start, end, strict=True)]
        middle[self._axis] += 0 if step else _GAP * 0.3
        return start, (middle[0], middle[1]), end

    def _wall(self, place: str, side: int) -> Point:
        point = list(self.centres[place])
        point[self._axis] += side * self._size[self._axis] / 2
        return point[0], point[1]


def _layers(places: Sequence[str], doors: Sequence[Sequence[str]]) -> list[list[str]]:
    """A place that no door is drawn to goes where there is room."""
    ways = [way for a, b in doors for way in ((a, b), (b, a))]
    joined = {place for place, _ in ways}
    layers = in_layers([place for place in places if place in joined], ways)
    wanted = min(len(places), max(_A_ROW, math.isqrt(len(places))))
    for place in (place for place in places if place not in joined):
        if len(layers) < wanted:
            layers.append([])
        min(layers, key=len).append(place)
    return layers
