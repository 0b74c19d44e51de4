"""From what was said of doors and places to the facts of the map."""

from typing import Any

from pddl_mcp.words.delivery.state import DeliveryState, Pair
from pddl_mcp.words.grammar import stem


def _far(ways: set[tuple[str, str]], start: str, end: str) -> int | None:
    reached, moves = {start}, 0
    while end not in reached:
        if not (further := {b for a, b in ways if a in reached} - reached):
            return None
        reached, moves = reached | further, moves + 1
    return moves


def map_facts(state: DeliveryState, keys: list[str]) -> dict[str, Any]:
    """`keys` are the items that are called keys."""
    if state.all_connected and state.doors:
        state.contradict("All places are said to be connected, yet doors are listed.")
    if len(state.locks) == 1 == len(keys) and None in state.locks.values():
        state.locks = dict.fromkeys(state.locks, keys[0])
        state.assume(f"{keys[0]} opens the locked door.")
    if keys and None in state.locks.values():
        state.lack("It is not said which key opens which door.")
    for place in state.isolated:
        if not state.doors or any(place in door for door in state.doors):
            state.lack(f"{place} is said to have no door. List the doors that there are.")
    for a, b in state.walls:
        if (a, b) in state.doors or state.doors.get((b, a)) is False:
            state.contradict(f"{a} is said to connect to {b}, and not to.")
        elif not state.doors:
            state.lack(f"{a} does not connect to {b}, but it is not said which places do.")
    if state.locks:
        state.assume("Unlocking is a step, taken at the door with its key in hand.")
    locks = [*state.locks.items(), *((door, None) for door in state.shut)]
    plan: dict[str, Any] = {
        "locks": [
            {"between": pair, "key": key} for door, key in locks for pair in _ends(state, door)
        ],
        "forbidden": state.forbidden,
    }
    if not state.doors:
        if locks:
            state.lack("A door is locked or blocked, but it is not said which places have doors.")
        elif not state.all_connected:
            state.assume("Every place can be reached from every other in one move.")
        return plan
    for door, is_one_way in state.doors.items():
        plan.setdefault("one_way" if is_one_way else "doors", []).append(door)
    return plan


def _ends(state: DeliveryState, door: tuple[str | None, str]) -> list[Pair]:
    a, b = door
    if a is not None:
        if state.doors and not {(a, b), (b, a)} & state.doors.keys():
            state.doors[a, b] = False
        return [(a, b)]
    found = list({frozenset(pair): pair for pair in state.doors if b in pair}.values())
    if state.doors and len(found) != 1:
        state.lack(f"{b} has {len(found)} doors, and it is not said which is meant.")
    return found[:1]


def check_directions(
    state: DeliveryState, start: dict[str, str], goal: dict[str, str], robots: list[str]
) -> None:
    """ "You can go from A to B" is read only where the way back makes no difference."""
    is_plain = goal.keys() <= set(robots) and not (state.locks or state.shut)
    unsure = set(state.maybe_one_way + state.likely_two_way * is_plain)
    if state.all_two_way or not unsure:
        return
    ways = {*state.doors, *((b, a) for (a, b), one_way in state.doors.items() if not one_way)}
    ways = {(a, b) for a, b in ways if b not in state.forbidden}
    fewer = ways - {(b, a) for a, b in unsure if (b, a) not in unsure}
    trips = [(start.get(thing, ""), end) for thing, end in goal.items()]
    if ways != fewer and not (is_plain and all(_far(ways, *t) == _far(fewer, *t) for t in trips)):
        state.lack('Can the robot also go back? Say "both ways" or "one way".')


def check_places(state: DeliveryState, used: set[str]) -> None:
    places = [name for name in state.named if state.is_a(name, "place")]
    short = {place for place in places if place.isalpha() and len(place) > 1}
    for place in places:
        for part in sorted(short - {place}):
            is_clipped = place.isalpha() and place.startswith(part) and not state.doors
            if is_clipped or part in (*place.split("-"), stem(place), place.replace("-", "")):
                state.lack(f"Are {part} and {place} the same place? Give each place one name.")
    if state.doors:
        mapped = {place for door in state.doors for place in door}
        for place in sorted(used.intersection(places) - mapped):
            # A word that is not on the map may be another name for a place, or a part of one.
            is_labelled = place[-1].isdigit() or len(place.rpartition("-")[2]) == 1
            if is_labelled or state.is_map_whole or place in state.isolated:
                state.assume(f"{place} has no door.")
            else:
                state.lack(f'Where is {place}? Give its doors, or say that it "has no door".')
