"""A floor plan, with robots and what they carry."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from mcp_shared.pages.graphs import in_layers
from mcp_shared.pages.markup import arrowhead, box, fitted, joined, tag, text
from mcp_shared.pages.stepper import Pose, Scene, Still, stills
from mcp_shared.pages.trace import Trace
from pddl_mcp.pictures.scenes.icons import icon_for

_ROOM, _GAP, _ROW, _HEAD = 150, 52, 27, 32
_MOST_PLACES, _MOST_THINGS, _A_ROW = 30, 20, 5

Point = tuple[float, float]


def scene(facts: dict[str, Any], trace: Trace) -> Scene | None:
    robots, items = facts["robots"], facts["items"]
    doors = [(a, b) for a, b in (*facts.get("doors", ()), *facts["one_way"]) if a != b]
    named = [*robots.values(), *items.values(), *facts["goal"].values(), *facts["forbidden"]]
    named += [place for pair in (*doors, *(x["between"] for x in facts["locks"])) for place in pair]
    places = [place for place in dict.fromkeys(named) if place not in robots]
    if len(places) > _MOST_PLACES or len(robots) + len(items) > _MOST_THINGS:
        return None
    crowd = max(len(here) for still in stills(trace) for here in _occupants(still).values())
    tall = _HEAD + crowd * _ROW + 6
    centres, width, height = _floor_plan(places, doors, tall)
    locks = {f"{a} {b}": (a, b) for a, b in (lock["between"] for lock in facts["locks"])}

    def poses(still: Still) -> dict[str, Pose]:
        placed = {}
        for place, here in _occupants(still).items():
            x, y = centres[place]
            for row, (thing, carried) in enumerate(here):
                top = y - tall / 2 + _HEAD + (row + 0.5) * _ROW
                placed[thing] = Pose(x + 8, top - 5) if carried else Pose(x - 4, top)
        for name, (a, b) in locks.items():
            middle = _bend(centres[a], centres[b], tall, 0.5)
            placed[name] = Pose(*middle, stretch=int(("locked", a, b) in still.facts))
        return placed

    backdrop = [_door(centres[a], centres[b], tall, [a, b] in facts["one_way"]) for a, b in doors]
    for place, centre in centres.items():
        backdrop += _room(place, centre, tall, facts)
    sprites = {name: text(0, 0, "🔒", "large") for name in locks}
    sprites |= {item: _token(icon_for(item), item, "c1") for item in items}
    sprites |= {robot: _token("🤖", robot, "c0") for robot in robots}
    return Scene("The places, robots and items", width, height, backdrop, sprites, poses)


def _occupants(still: Still) -> dict[str, list[tuple[str, bool]]]:
    """What is at each place, and whether it is carried. A robot's load follows the robot."""
    found: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    held = still.rows("holding")
    for thing, place in still.rows("at"):
        found[place] += [(thing, False), *((item, True) for by, item in held if by == thing)]
    return found


def _floor_plan(
    places: list[str], doors: list[tuple[str, str]], tall: float
) -> tuple[dict[str, Point], float, float]:
    columns = [places[n::_A_ROW] for n in range(min(_A_ROW, len(places)))]
    if doors:
        columns = in_layers(places, [*doors, *((b, a) for a, b in doors)])
    across, down = _ROOM + _GAP, tall + 34
    width, height = max(760, len(columns) * across + _GAP), max(map(len, columns)) * down
    centres = {
        place: (
            width / 2 + (n - (len(columns) - 1) / 2) * across,
            height / 2 + (row - (len(column) - 1) / 2) * down,
        )
        for n, column in enumerate(columns)
        for row, place in enumerate(column)
    }
    return centres, width, height


def _bend(a: Point, b: Point, tall: float, share: float) -> Point:
    """A door's control point, or with half the share its middle. It goes round rooms between."""
    skips_a_room = a[0] == b[0] and abs(a[1] - b[1]) > 1.9 * tall + 34
    return (a[0] + b[0]) / 2 + skips_a_room * share * (_ROOM + _GAP), (a[1] + b[1]) / 2


def _door(a: Point, b: Point, tall: float, one_way: bool) -> Markup:
    (x, y), middle = _bend(a, b, tall, 1), _bend(a, b, tall, 0.5)
    way = tag("path", d=f"M{a[0]} {a[1]}Q{x} {y} {b[0]} {b[1]}", class_="line")
    return joined([way, arrowhead(middle, a, b, "solid", 9) if one_way else ""])


def _room(place: str, centre: Point, tall: float, facts: dict[str, Any]) -> Iterator[Markup]:
    left, top = centre[0] - _ROOM / 2, centre[1] - tall / 2
    closed, wanted = place in facts["forbidden"], place in facts["goal"].values()
    yield box(left, top, _ROOM, tall, "tint bad" if closed else "hollow", rx=10)
    name = "⛔ " * closed + fitted(place, _ROOM - 34, 14) + " ★" * wanted
    yield text(centre[0], top + 17, name, "strong")


def _token(icon: str, name: str, look: str) -> Markup:
    shape = box(-62, -11, 124, 22, f"tint {look}", rx=11)
    return joined([shape, text(-54, 0, f"{icon} {fitted(name, 92)}", "start")])
