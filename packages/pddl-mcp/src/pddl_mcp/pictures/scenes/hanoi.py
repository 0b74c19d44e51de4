"""Disks on pegs."""

from collections import Counter
from typing import Any

from mcp_shared.pages.markup import box, colour, joined, text, told_apart
from mcp_shared.pages.stepper import Pose, Scene, Still
from mcp_shared.pages.trace import Trace

_PITCH, _THICK = 160, 22
_MOST_DISKS, _MOST_PEGS = 16, 8


def scene(facts: dict[str, Any], _trace: Trace) -> Scene | None:
    disks, pegs = [f"disk-{n + 1}" for n in range(facts["disks"])], facts["pegs"]
    if len(disks) > _MOST_DISKS or len(pegs) > _MOST_PEGS:
        return None
    width, floor = _PITCH * len(pegs), 50 + len(disks) * _THICK
    names = told_apart(pegs, _PITCH - 10, 17)
    centres = {peg: (n + 0.5) * _PITCH for n, peg in enumerate(pegs)}

    def poses(still: Still) -> dict[str, Pose]:
        peg_of = {row[0]: row[1] for row in still.rows("on")}
        heights: Counter[str] = Counter()
        placed = {}
        for disk in reversed(disks):
            peg = peg_of[disk]
            placed[disk] = Pose(centres[peg], floor - (heights[peg] + 0.5) * _THICK)
            heights[peg] += 1
        return placed

    sprites = {}
    for n, disk in enumerate(disks):
        wide = _PITCH * (0.2 + 0.66 * (n + 1) / len(disks))
        shape = box(-wide / 2, 1 - _THICK / 2, wide, _THICK - 2, f"tint {colour(n)}", rx=10)
        sprites[disk] = joined([shape, text(0, 0, n + 1)])
    backdrop = [
        box(6, floor, width - 12, 10, "sheer c7", rx=4),
        *(box(x - 4, 14, 8, floor - 14, "sheer c7", rx=3) for x in centres.values()),
        *(text(x, floor + 26, names[peg], "strong") for peg, x in centres.items()),
    ]
    return Scene("The disks on their pegs", width, floor + 40, backdrop, sprites, poses)
