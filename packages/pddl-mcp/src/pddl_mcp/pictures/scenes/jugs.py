"""Jugs, and the water in them."""

from typing import Any

from mcp_shared.pages.markup import box, line, number, text, told_apart
from mcp_shared.pages.stepper import Pose, Scene, Still
from mcp_shared.pages.trace import Trace

_PITCH, _FLOOR, _TALLEST, _SHORTEST = 160, 200, 170, 8
_MOST_JUGS = 10


def scene(facts: dict[str, Any], _trace: Trace) -> Scene | None:
    sizes: dict[str, int] = facts["jugs"]
    if len(sizes) > _MOST_JUGS:
        return None
    width, names = _PITCH * len(sizes) + 40, told_apart(sizes, _PITCH - 6, 16)
    half, largest = _PITCH * 0.3, max(*sizes.values(), 1)
    centres = {jug: (n + 0.5) * _PITCH + 10 for n, jug in enumerate(sizes)}
    backdrop, sprites = [], {}
    for jug, x in centres.items():
        tall = max(_SHORTEST, _TALLEST * sizes[jug] / largest)
        left, right, top, bottom = x - half - 2, x + half + 2, _FLOOR - tall - 4, _FLOOR + 2
        outline = [(left - 7, top - 7), (left, top), (left, bottom), (right, bottom), (right, top)]
        backdrop += [
            line([*outline, (right + 7, top - 7)], "thick"),
            text(x, _FLOOR + 40, names[jug], "faint"),
        ]
        if (wanted := facts["goal"].get(jug, facts.get("target"))) and wanted <= sizes[jug]:
            y = _FLOOR - tall * wanted / sizes[jug]
            backdrop += [
                line([(left, y), (right, y)], "dashed good"),
                text(right + 7, y, f"★ {number(wanted)}", "faint start"),
            ]
        sprites[f"{jug} water"] = box(-half, -tall, 2 * half, tall, "sheer c6")
        sprites[f"{jug} amount"] = text(0, 0, "", "strong")

    def poses(still: Still) -> dict[str, Pose]:
        placed = {}
        for jug, x in centres.items():
            held = int(still.values.get(("holds", jug), facts["start"].get(jug, 0)))
            placed[f"{jug} water"] = Pose(x, _FLOOR, held / max(1, sizes[jug]))
            placed[f"{jug} amount"] = Pose(x, _FLOOR + 21, words=f"{held:,} of {sizes[jug]:,}")
        return placed

    return Scene("The water in each jug", width, _FLOOR + 52, backdrop, sprites, poses)
