"""Two banks, a boat and its cargo."""

from typing import Any

from markupsafe import Markup

from mcp_shared.pages.markup import box, joined, line, tag, text, told_apart
from mcp_shared.pages.stepper import Pose, Scene, Still
from mcp_shared.pages.trace import Trace
from pddl_mcp.pictures.scenes.icons import icon_for

_PITCH, _CROSSING, _A_COLUMN = 80, 130, 3
_MOST_ITEMS, _MOST_SEATS = 18, 4


def scene(facts: dict[str, Any], trace: Trace) -> Scene | None:
    items, start = facts["items"], facts["start"]
    seats = 1 + min(facts["capacity"], len(items))
    if len(items) > _MOST_ITEMS or seats > _MOST_SEATS:
        return None
    columns = max(1, min(4, -(-len(items) // _A_COLUMN)))
    rows, shore = -(-len(items) // columns), columns * _PITCH + 24
    height = max(200, 44 + rows * _PITCH)
    middle, half = height / 2 + 4, seats * _PITCH / 2 + 14
    width = 2 * (shore + half) + _CROSSING

    def poses(still: Still) -> dict[str, Pose]:
        [(side,)] = still.rows("boat-at")
        boat = shore + half + 6 if side == start else width - shore - half - 6
        placed = {" boat": Pose(boat, middle)}
        added = still.moment.added if still.moment else []
        ashore = still.moment is not None and still.moment is trace.moments[-1]
        aboard = [] if ashore else [x for x in items if f"(at {x} {side})" in added]
        for index, item in enumerate(items):
            bank = 0 if ("at", item, start) in still.facts else width - shore
            row, column = divmod(index, columns)
            y = middle + (row - (rows - 1) / 2) * _PITCH
            placed[item] = Pose(bank + shore / 2 + (column - (columns - 1) / 2) * _PITCH, y)
        for seat, item in enumerate(aboard, 1):
            placed[item] = Pose(boat + (seat - (seats - 1) / 2) * _PITCH, middle)
        return placed

    names = told_apart(items, _PITCH + 8, 14)
    sprites = {" boat": _boat(seats, half)} | {item: _token(item, names[item]) for item in items}
    backdrop = _landscape(width, height, shore, [start, facts["goal"]])
    label = "The river, its banks and the boat"
    return Scene(label, width, height, backdrop, sprites, poses, followed=[" boat"])


def _landscape(width: float, height: float, shore: int, banks: list[str]) -> list[Markup]:
    ripples = (
        tag("path", d=f"M{x} {y}q7-6 14 0t14 0t14 0", class_="line thin c6")
        for row, y in enumerate(range(26, int(height), 42))
        for x in range(shore + 26 + row % 2 * 54, int(width) - shore - 50, 108)
    )
    names = told_apart(banks, shore, 15)
    return [
        box(0, 0, width, height, "wash c4", rx=12),
        box(shore, 0, width - 2 * shore, height, "wash c6"),
        *ripples,
        *(line([(x, 1), (x, height - 1)], "thin c6") for x in (shore, width - shore)),
        text(shore / 2, 18, names[banks[0]], "strong"),
        text(width - shore / 2, 18, names[banks[1]], "strong"),
    ]


def _boat(seats: int, half: float) -> Markup:
    hull = f"M{-half} 16H{half}q-6 34-36 34H{36 - half}q-30 0-36-34z"
    rower = text(-(seats - 1) / 2 * _PITCH, -6, "🧑\u200d🌾", "icon")
    return joined([rower, tag("path", d=hull, class_="tint c7")])


def _token(name: str, label: str) -> Markup:
    return joined([text(0, -6, icon_for(name), "icon"), text(0, 31, label)])
