"""From what was said of robots and items to their facts."""

from collections import Counter
from typing import Any

from pddl_mcp.words.delivery.loads import LoadReader
from pddl_mcp.words.delivery.nouns import CARRYING, CHINESE, NOUNS
from pddl_mcp.words.grammar.lexicon import plural, words
from pddl_mcp.words.grammar.reader import When
from pddl_mcp.words.grammar.references import Every


class DeliveryReader(LoadReader):
    sample = (
        "Robot r1 is in the hall. The hall connects to the lab. Box b1 is in the lab. "
        "Deliver b1 to the hall."
    )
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
        used = {*start.values(), *goal.values(), *items}
        is_labelled = any(name[-1].isdigit() or not name[1:] for name in used)
        if not (has_robot or is_labelled or any(map(self.register.kind, used - set(items)))):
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
