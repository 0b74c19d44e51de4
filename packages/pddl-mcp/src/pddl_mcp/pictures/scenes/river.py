"""Two banks, a boat and its cargo."""

from typing import Any

from markupsafe import Markup

from mcp_shared.pages.markup import box, fitted, joined, line, tag, text
from mcp_shared.pages.stepper import Pose, Scene, Still
from mcp_shared.pages.trace import Trace
from pddl_mcp.pictures.scenes.icons import icon_for

_WIDTH, _BANK, _PITCH, _A_ROW = 960, 270, 76, 3
_MOST_ITEMS, _MOST_SEATS = 18, 4


def scene(facts: dict[str, Any], trace: Trace) -> Scene | None:
    items, start = facts["items"], facts["start"]
    seats = 1 + min(facts["capacity"], len(items))
    if len(items) > _MOST_ITEMS or seats > _MOST_SEATS:
        return None
    rows = -(-len(items) // _A_ROW)
    height = max(220, 70 + rows * _PITCH)
    middle, half = height / 2 + 4, seats * _PITCH / 2 + 14

    def poses(still: Still) -> dict[str, Pose]:
        [(side,)] = still.rows("boat-at")
        boat = _BANK + half + 10 if side == start else _WIDTH - _BANK - half - 10
        placed = {" boat": Pose(boat, middle)}
        added = still.moment.added if still.moment else []
        ashore = still.moment is not None and still.moment is trace.moments[-1]
        aboard = [] if ashore else [x for x in items if f"(at {x} {side})" in added]
        for index, item in enumerate(items):
            bank = 0 if ("at", item, start) in still.facts else _WIDTH - _BANK
            row, column = divmod(index, _A_ROW)
            y = middle + (row - (rows - 1) / 2) * _PITCH
            placed[item] = Pose(bank + _BANK / 2 + (column - 1) * _PITCH, y)
        for seat, item in enumerate(aboard, 1):
            placed[item] = Pose(boat + (seat - (seats - 1) / 2) * _PITCH, middle)
        return placed

    sprites = {" boat": _boat(seats, half)} | {item: _token(item) for item in items}
    backdrop = _landscape(height, start, facts["goal"])
    return Scene("The river, its banks and the boat", _WIDTH, height, backdrop, sprites, poses)


def _landscape(height: float, start: str, goal: str) -> list[Markup]:
    ripples = (
        tag("path", d=f"M{x} {y}q7-6 14 0t14 0t14 0", class_="line thin c6")
        for row, y in enumerate(range(26, int(height), 42))
        for x in range(_BANK + 26 + row % 2 * 54, _WIDTH - _BANK - 50, 108)
    )
    return [
        box(0, 0, _WIDTH, height, "wash c4", rx=12),
        box(_BANK, 0, _WIDTH - 2 * _BANK, height, "wash c6"),
        *ripples,
        *(line([(x, 1), (x, height - 1)], "thin c6") for x in (_BANK, _WIDTH - _BANK)),
        text(_BANK / 2, 24, fitted(start, _BANK, 15), "strong"),
        text(_WIDTH - _BANK / 2, 24, fitted(goal, _BANK, 15), "strong"),
    ]


def _boat(seats: int, half: float) -> Markup:
    hull = f"M{-half} 16H{half}q-6 34-36 34H{36 - half}q-30 0-36-34z"
    rower = text(-(seats - 1) / 2 * _PITCH, -6, "🧑\u200d🌾", "icon")
    return joined([rower, tag("path", d=hull, class_="tint c7")])


def _token(name: str) -> Markup:
    return joined([text(0, -6, icon_for(name), "icon"), text(0, 31, fitted(name, _PITCH - 4))])
