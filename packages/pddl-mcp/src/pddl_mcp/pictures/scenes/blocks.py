"""Towers on a table, and the arm above them."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from mcp_shared.pages.markup import box, colour, joined, line, text, told_apart, width_of
from mcp_shared.pages.stepper import Pose, Scene, Still, stills
from mcp_shared.pages.trace import Trace

_MOST_BLOCKS = 40
_ARM = 64


def scene(facts: dict[str, Any], trace: Trace) -> Scene | None:
    blocks = sorted(filter(None, [*facts["start"], facts.get("held")]))
    if len(blocks) > _MOST_BLOCKS:
        return None
    layouts = {id(moment): layout for moment, layout in _layouts(trace)}
    cells = [cell for layout in layouts.values() for cell in layout.values()]
    spots, levels = (1 + max(each) for each in zip(*cells, strict=True))
    wide = min(110, max(44, *(width_of(block, 15) + 12 for block in blocks)))
    tall, pitch = (44 if levels <= 7 else 24), wide + 26
    width, floor = max(400, spots * pitch + 40), _ARM + (levels + 0.7) * tall

    def poses(still: Still) -> dict[str, Pose]:
        placed = {
            block: Pose(
                width / 2 + (spot - (spots - 1) / 2) * pitch,
                _ARM if level < 0 else floor - (level + 0.5) * tall,
            )
            for block, (spot, level) in layouts[id(still.moment)].items()
        }
        moved = [x for x in blocks if still.moment and f"(holding {x})" in _changes(still)]
        moved = moved or [block for (block,) in still.rows("holding")]
        return placed | {" arm": Pose(placed[moved[0]].x if moved else width / 2, _ARM)}

    grip, top = wide / 2 + 4, -tall / 2 - 4
    claw = [(-grip, top + 16), (-grip, top), (grip, top), (grip, top + 16)]
    sprites = {" arm": joined([line([(0, 10 - _ARM), (0, top)], "thick"), line(claw, "thick")])}
    for index, (block, label) in enumerate(told_apart(blocks, wide - 6, 15).items()):
        shape = box(-wide / 2, 1 - tall / 2, wide, tall - 2, f"tint {colour(index)}", rx=6)
        sprites[block] = joined([shape, text(0, 0, label, "strong")])
    backdrop = [
        box(10, 6, width - 20, 5, "sheer", rx=2),
        box(10, floor, width - 20, 10, "sheer c7", rx=4),
    ]
    label = "The towers and the arm"
    return Scene(label, width, floor + 14, backdrop, sprites, poses, least=0.7, followed=[" arm"])


def _changes(still: Still) -> list[str]:
    return [*still.moment.added, *still.moment.removed] if still.moment else []


def _layouts(trace: Trace) -> Iterator[tuple[object, dict[str, tuple[int, int]]]]:
    """Each block's spot on the table and its level, which is -1 in the arm. Towers stay put."""
    layout: dict[str, tuple[int, int]] = {}
    for still in stills(trace):
        before, above = layout, {below: block for block, below in still.rows("on")}
        bases = [block for (block,) in still.rows("on-table")]
        spots = {x: before[x][0] for x in bases if x in before and before[x][1] == 0}
        free = (spot for spot in count() if spot not in spots.values())
        layout = {block: (before.get(block, (0,))[0], -1) for (block,) in still.rows("holding")}
        for base in bases:
            spot, block, level = spots[base] if base in spots else next(free), base, 0
            while block:
                layout[block] = spot, level
                block, level = above.get(block, ""), level + 1
        yield still.moment, layout
