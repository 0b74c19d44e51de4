"""A floor plan, with robots and what they carry."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from mcp_shared.pages.markup import arrowhead, box, joined, tag, text, told_apart
from mcp_shared.pages.stepper import Pose, Scene, Still, stills
from mcp_shared.pages.trace import Trace
from pddl_mcp.pictures.scenes.floor_plan import ROOM, FloorPlan, Point
from pddl_mcp.pictures.scenes.icons import icon_for

_ROW, _HEAD = 27, 32
_MOST_PLACES, _MOST_THINGS = 30, 20


def scene(facts: dict[str, Any], trace: Trace) -> Scene | None:
    robots, items = facts["robots"], facts["items"]
    locks = {f"{a} {b}": (a, b) for a, b in (lock["between"] for lock in facts["locks"])}
    # Without a map all places are connected, and only the locked doors are worth drawing.
    has_map = facts.get("doors") is not None or bool(facts["one_way"])
    ways = [*(facts.get("doors") or ()), *facts["one_way"]] if has_map else list(locks.values())
    doors = [(a, b) for a, b in ways if a != b]
    named = [*robots.values(), *items.values(), *facts["goal"].values(), *facts["forbidden"]]
    named += [place for pair in ways for place in pair]
    places = [place for place in dict.fromkeys(named) if place not in robots]
    if len(places) > _MOST_PLACES or len(robots) + len(items) > _MOST_THINGS:
        return None
    crowd = max(len(here) for still in stills(trace) for here in _occupants(still).values())
    tall = _HEAD + crowd * _ROW + 6
    plan = FloorPlan(places, doors, tall)
    opened = {fact for moment in trace.moments for fact in moment.removed}

    def poses(still: Still) -> dict[str, Pose]:
        placed = {}
        for place, here in _occupants(still).items():
            x, y = plan.centres[place]
            for row, (thing, carried) in enumerate(here):
                top = y - tall / 2 + _HEAD + (row + 0.5) * _ROW
                placed[thing] = Pose(x + 8, top - 5) if carried else Pose(x - 4, top)
        for name, (a, b) in locks.items():
            is_shut = ("locked", a, b) in still.facts or f"(locked {name})" not in opened
            placed[name] = Pose(*plan.door(a, b)[1], stretch=int(is_shut))
        return placed

    backdrop = [_door(*plan.door(a, b), [a, b] in facts["one_way"]) for a, b in doors]
    for place, label in told_apart(places, ROOM - 30, 15).items():
        backdrop += _room(place, label, plan.centres[place], tall, facts)
    names = told_apart([*items, *robots], 94)
    sprites = {name: text(0, 0, "🔒", "large") for name in locks}
    sprites |= {item: _token(icon_for(item), names[item], "c1") for item in items}
    sprites |= {robot: _token("🤖", names[robot], "c0") for robot in robots}
    size = plan.width, plan.height
    hint = "All places are connected. Only a locked door is drawn." * bool(locks and not has_map)
    label = "The places, robots and items"
    return Scene(label, *size, backdrop, sprites, poses, 0.8, list(robots), hint)


def _occupants(still: Still) -> dict[str, list[tuple[str, bool]]]:
    """What is at each place, and whether it is carried. A robot's load follows the robot."""
    found: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    held = still.rows("holding")
    for thing, place in still.rows("at"):
        found[place] += [(thing, False), *((item, True) for by, item in held if by == thing)]
    return found


def _door(start: Point, middle: Point, end: Point, one_way: bool) -> Markup:
    x, y = (2 * m - (a + b) / 2 for a, m, b in zip(start, middle, end, strict=True))
    way = tag("path", d=f"M{start[0]} {start[1]}Q{x} {y} {end[0]} {end[1]}", class_="line")
    return joined([way, arrowhead(middle, start, end, "solid", 9) if one_way else ""])


def _room(
    place: str, label: str, centre: Point, tall: float, facts: dict[str, Any]
) -> Iterator[Markup]:
    left, top = centre[0] - ROOM / 2, centre[1] - tall / 2
    closed, wanted = place in facts["forbidden"], place in facts["goal"].values()
    yield box(left, top, ROOM, tall, "tint bad" if closed else "hollow", rx=10)
    yield text(centre[0], top + 17, "⛔ " * closed + label + " ★" * wanted, "strong")


def _token(icon: str, name: str, look: str) -> Markup:
    shape = box(-62, -11, 124, 22, f"tint {look}", rx=11)
    return joined([shape, text(-56, 0, f"{icon} {name}", "start")])
