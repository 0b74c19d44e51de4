"""From what was said of doors and places to the facts of the map."""

from typing import Any

from pddl_mcp.words.delivery.barriers import BarrierReader
from pddl_mcp.words.delivery.doors import Pair
from pddl_mcp.words.grammar.names import stem


class FloorplanReader(BarrierReader):
    def floorplan(self, keys: list[str]) -> dict[str, Any]:
        """`keys` are the items that are called keys."""
        if self.all_connected and self.doors:
            self.contradict("All places are said to be connected, yet doors are listed.")
        if len(self.locks) == 1 == len(keys) and None in self.locks.values():
            self.locks = dict.fromkeys(self.locks, keys[0])
            self.assume(f"{keys[0]} opens the locked door.")
        if keys and None in self.locks.values():
            self.lack("It is not said which key opens which door.")
        for place in self._isolated:
            if not self.doors or any(place in door for door in self.doors):
                self.lack(f"{place} is said to have no door. List the doors that there are.")
        for a, b in self._walls:
            if (a, b) in self.doors or self.doors.get((b, a)) is False:
                self.contradict(f"{a} is said to connect to {b}, and not to.")
            elif not self.doors:
                self.lack(f"{a} does not connect to {b}, but it is not said which places do.")
        if self.locks:
            self.assume("Unlocking is a step, taken at the door with its key in hand.")
        locks = [*self.locks.items(), *((door, None) for door in self.shut)]
        plan: dict[str, Any] = {
            "locks": [
                {"between": pair, "key": key} for door, key in locks for pair in self._ends(door)
            ],
            "forbidden": self.forbidden,
        }
        if not self.doors:
            if locks:
                self.lack(
                    "A door is locked or blocked, but it is not said which places have doors."
                )
            elif not self.all_connected:
                self.assume("Every place can be reached from every other in one move.")
            return plan
        for door, is_one_way in self.doors.items():
            plan.setdefault("one_way" if is_one_way else "doors", []).append(door)
        return plan

    def _ends(self, door: tuple[str | None, str]) -> list[Pair]:
        a, b = door
        if a is not None:
            if self.doors and not {(a, b), (b, a)} & self.doors.keys():
                self.doors[a, b] = False
            return [(a, b)]
        found = list({frozenset(pair): pair for pair in self.doors if b in pair}.values())
        if self.doors and len(found) != 1:
            self.lack(f"{b} has {len(found)} doors, and it is not said which is meant.")
        return found[:1]

    def _check_directions(
        self, start: dict[str, str], goal: dict[str, str], robots: list[str]
    ) -> None:
        """ "You can go from A to B" is read only where the way back makes no difference."""
        is_plain = goal.keys() <= set(robots) and not (self.locks or self.shut)
        unsure = set(self.maybe_one_way + self.likely_two_way * is_plain)
        if self.all_two_way or not unsure:
            return
        ways = {*self.doors, *((b, a) for (a, b), one_way in self.doors.items() if not one_way)}
        ways = {(a, b) for a, b in ways if b not in self.forbidden}
        fewer = ways - {(b, a) for a, b in unsure if (b, a) not in unsure}
        trips = [(start.get(thing, ""), end) for thing, end in goal.items()]
        if ways != fewer and not (
            is_plain and all(_far(ways, *t) == _far(fewer, *t) for t in trips)
        ):
            self.lack('Can the robot also go back? Say "both ways" or "one way".')

    def _check_places(self, used: set[str]) -> None:
        places = [name for name in self.named if self._is(name, "place")]
        short = {place for place in places if place.isalpha() and len(place) > 1}
        for place in places:
            for part in short.intersection(place.split("-") if "-" in place else [stem(place)]) - {
                place
            }:
                self.lack(f"Are {part} and {place} the same place? Give each place one name.")
        if self.doors:
            mapped = {place for door in self.doors for place in door}
            for place in sorted(used.intersection(places) - mapped):
                # A word that is not on the map may be another name for a place, or a part of one.
                is_labelled = place[-1].isdigit() or len(place.rpartition("-")[2]) == 1
                if is_labelled or self.is_map_whole or place in self._isolated:
                    self.assume(f"{place} has no door.")
                else:
                    self.lack(f'Where is {place}? Give its doors, or say that it "has no door".')


def _far(ways: set[tuple[str, str]], start: str, end: str) -> int | None:
    reached, moves = {start}, 0
    while end not in reached:
        if not (further := {b for a, b in ways if a in reached} - reached):
            return None
        reached, moves = reached | further, moves + 1
    return moves
