"""A colour for each value on a map. There are few, so like colours are kept far apart."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from mcp_shared.pages.markup import COLOURS, colour
from solver_mcp.pictures.sketch import Pair

_MOST_REMEMBERED = 30


def spread_colours(groups: Mapping[str, Sequence[Pair]]) -> dict[str, str]:
    centres: list[list[Pair]] = [[] for _ in range(COLOURS)]
    looks = {}
    for name, points in groups.items():
        xs, ys = zip(*points or [(0, 0)], strict=True)
        centre = fmean(xs), fmean(ys)
        room = [
            min((math.dist(centre, other) for other in own[-_MOST_REMEMBERED:]), default=math.inf)
            for own in centres
        ]
        chosen = room.index(max(room))
        centres[chosen].append(centre)
        looks[name] = colour(chosen)
    return looks
