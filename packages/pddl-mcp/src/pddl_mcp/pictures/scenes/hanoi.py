"""Disks on pegs."""

from collections import Counter
from typing import Any

from mcp_shared.pages.markup import box, colour, fitted, joined, text
from mcp_shared.pages.stepper import Pose, Scene, Still
from mcp_shared.pages.trace import Trace

_WIDTH, _THICK = 840, 22
_MOST_DISKS, _MOST_PEGS = 16, 8


def scene(facts: dict[str, Any], _trace: Trace) -> Scene | None:
    disks, pegs = [f"disk-{n + 1}" for n in range(facts["disks"])], facts["pegs"]
    if len(disks) > _MOST_DISKS or len(pegs) > _MOST_PEGS:
        return None
    pitch, floor = _WIDTH / len(pegs), 50 + len(disks) * _THICK
    centres = {peg: (n + 0.5) * pitch for n, peg in enumerate(pegs)}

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
        wide = pitch * (0.2 + 0.66 * (n + 1) / len(disks))
        shape = box(-wide / 2, 1 - _THICK / 2, wide, _THICK - 2, f"tint {colour(n)}", rx=10)
        sprites[disk] = joined([shape, text(0, 0, n + 1)])
    backdrop = [
        box(6, floor, _WIDTH - 12, 10, "sheer c7", rx=4),
        *(box(x - 4, 14, 8, floor - 14, "sheer c7", rx=3) for x in centres.values()),
        *(text(x, floor + 26, fitted(peg, pitch, 15), "strong") for peg, x in centres.items()),
    ]
    return Scene("The disks on their pegs", _WIDTH, floor + 40, backdrop, sprites, poses)
