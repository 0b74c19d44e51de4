"""From what was said of robots and items to their facts."""

from collections import Counter
from typing import Any

from pddl_mcp.grammar.lexicon import plural, words
from pddl_mcp.grammar.names import stem
from pddl_mcp.grammar.reader import When
from pddl_mcp.grammar.references import Every
from pddl_mcp.templates.delivery.errands import ErrandReader
from pddl_mcp.templates.delivery.nouns import CARRYING, CHINESE, NOUNS


def _far(ways: set[tuple[str, str]], start: str, end: str) -> int | None:
    reached, moves = {start}, 0
    while end not in reached:
        if not (further := {b for a, b in ways if a in reached} - reached):
            return None
        reached, moves = reached | further, moves + 1
    return moves


class DeliveryReader(ErrandReader):
    signs = frozenset(
        [*NOUNS.kind, *NOUNS.singular, *CARRYING, *(w[0] for w in CHINESE), "r", "从"]
    )
    sure_signs = words("robot robots 器")

    def facts(self) -> dict[str, Any]:
        self._check_order()
        start, goal = self.positions()
        for where in (*start.values(), *goal.values()):
            if self.kind_of(where) != "robot":
                self.declare([where], "place")
        robots = self.members(Every("robot")) or [self._default_robot()]
        items = [name for name in self.named if name not in robots and not self._is(name, "place")]
        self._check_roles(items, start, goal)
        self._place_robots(robots, start, goal)
        for robot in self._returns:
            self.settle(goal, robot, start.get(str(robot)), f"The goal of {robot}")
        for item in (item for thing in self._picked for item in self.each_of(thing)):
            if item not in goal and not (self.locks and self._opens_a_door(item)):
                self.lack(f"It is not said where to take {item}.")
        if len(robots) > 1 and self.actors:
            self.lack(
                "With several robots, an errand or a ban cannot be given to just one of them."
            )
        if self._is_ordered and max(len(goal.keys() - robots), len(goal.keys() & robots)) > 1:
            self.lack("An order or manner of several errands cannot be planned for.")
        if not goal:
            self.lack("It is not said what should end where.")
        facts = {
            "robots": {robot: start[robot] for robot in robots if robot in start},
            "items": {item: start[item] for item in items if item in start},
            "goal": goal,
            "capacity": self._capacities(robots, items),
        }
        plan = self.floorplan([item for item in items if self._opens_a_door(item)])
        self._check_directions(start, goal, robots)
        self._check_places(set(start.values()) | set(goal.values()))
        return facts | plan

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

    def _opens_a_door(self, item: str) -> bool:
        return self.is_key(item) or item in self.locks.values()

    def _check_order(self) -> None:
        """ "Go to the lab, then deliver..." makes the lab a stop, which a goal cannot express."""
        stop = None
        for each in self.placements:
            if each.when is When.GOAL and self._is(each.thing, "robot"):
                stop = each.where
            elif each.when is When.GOAL and stop:
                self.lack(f"Is {stop} a stop on the way, or the end? Give a robot's end last.")
                return

    def _check_roles(self, items: list[str], start: dict[str, str], goal: dict[str, str]) -> None:
        has_robot = not self.reading.assumptions.count("There is one robot, robot1.")
        for item in items:
            is_cargo = self._is(item, "item") or (
                item in goal and has_robot and item not in self._proper
            )
            if not is_cargo:
                self.lack(f"It is not said whether {item} is a robot, or an item to carry.")
            elif item not in start:
                self.lack(f"It is not said where {item} starts.")
        named = {*start.values(), *goal.values(), *items}
        is_labelled = any(name[-1].isdigit() or not name[1:] for name in named)
        if not (has_robot or is_labelled or any(map(self.register.kind, named - set(items)))):
            self.lack("Nothing says that a robot is to carry this between places.")
        for name in (*start, *goal):
            if self._is(name, "place"):
                self.contradict(f"{name} is used both as a place and as something that moves.")
        found = Counter(self.kind_of(name) or "item" for name in self.named)
        for noun, counted in self.counts.items():
            kind = self.nouns.kind[noun]
            named = len(self.members(Every(noun))) or found[kind]
            if named != counted and (
                kind != "place" or (self.forbidden and named < counted and not self.doors)
            ):
                self.contradict(f"{counted} {plural(noun)} are counted, but {named} are named.")

    def _place_robots(self, robots: list[str], start: dict[str, str], goal: dict[str, str]) -> None:
        origins = {start[item] for item in goal if item in start}
        for robot in robots:
            if robot in start:
                continue
            if len(robots) == len(origins) == 1 and robot not in goal and robot not in origins:
                start[robot] = origins.pop()
                self.assume(f"{robot} starts at {start[robot]}.")
            else:
                self.lack(f"It is not said where {robot} starts.")

    def _capacities(self, robots: list[str], items: list[str]) -> dict[str, int]:
        limits: dict[str, int] = {}
        for who, limit in self._capacity.items():
            for robot in robots if isinstance(who, Every) else [who]:
                self.settle(limits, robot, limit, f"The capacity of {robot}")
        if len(items) > 1 and (unlimited := [robot for robot in robots if robot not in limits]):
            self.assume(f"{', '.join(unlimited)} can carry any number of items.")
        return limits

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
