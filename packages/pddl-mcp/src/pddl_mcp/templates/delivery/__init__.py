"""Robots that go from place to place and carry things."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, pairwise, permutations

from pydantic import Field, NonNegativeInt

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import (
    Facts,
    Name,
    Part,
    Template,
    contradiction,
    missing,
    namesakes,
    strangers,
)
from pddl_mcp.templates.writing import Atom, write_problem

_MOST_PLACES_WITHOUT_DOORS = 200


class Lock(Part):
    between: tuple[Name, Name]
    key: Name | None = Field(None, description="The item that opens it; with none it stays shut")


class Delivery(Facts):
    robots: dict[Name, Name] = Field(min_length=1, description="The place where each starts")
    items: dict[Name, Name] = Field({}, description="The place, or robot, where each starts")
    goal: dict[Name, Name] = Field(
        min_length=1,
        description="Where these robots and items must end; an item may end on a robot",
    )
    capacity: dict[Name, NonNegativeInt] = Field(
        {}, description="Items that a robot holds at once, keys included; default: any number"
    )
    doors: list[tuple[Name, Name]] | None = Field(
        None, description="Two-way. With neither doors nor one_way, all places are connected"
    )
    one_way: list[tuple[Name, Name]] = Field([], description="From, to")
    locks: list[Lock] = []
    forbidden: list[Name] = Field([], description="Places that no robot may enter")

    def places(self) -> list[str]:
        pairs = [*(self.doors or ()), *self.one_way]
        of_items = [*self.items.values(), *self.goal.values()]
        named = [
            *self.robots.values(),
            *(place for place in of_items if place not in self.robots),
            *(place for pair in pairs for place in pair),
        ]
        if not self.has_map():
            named += [*self.forbidden, *(place for lock in self.locks for place in lock.between)]
        return list(dict.fromkeys(named))

    def has_map(self) -> bool:
        return self.doors is not None or bool(self.one_way)

    def ways(self) -> set[tuple[str, str]]:
        if not self.has_map():
            return set(permutations(self.places(), 2))
        return {way for a, b in self.doors or () for way in ((a, b), (b, a))} | set(self.one_way)

    def faults(self) -> Iterator[Finding]:
        places = self.places()
        if not self.has_map() and len(places) > _MOST_PLACES_WITHOUT_DOORS:
            yield missing("doors", f"Over {_MOST_PLACES_WITHOUT_DOORS} places need their doors.")
            return
        yield from namesakes("items", self.robots, self.items, places)
        movable = [*self.robots, *self.items]
        yield from strangers("goal", self.goal, movable, "a robot or item whose start is given")
        ends = (end for thing, end in self.goal.items() if thing in self.robots)
        yield from strangers("goal", ends, places, "a place")
        yield from strangers("capacity", self.capacity, self.robots, "a robot")
        yield from strangers("forbidden", self.forbidden, places, "a place on the map")
        keys = (lock.key for lock in self.locks if lock.key)
        yield from strangers("locks", keys, self.items, "an item whose start is given")
        ways = self.ways()
        for a, b in (lock.between for lock in self.locks):
            if not ways & {(a, b), (b, a)}:
                yield missing("locks", f"There is a lock between {a} and {b}, but no door.")
        for robot, held in Counter(self.items.values()).items():
            if held > self.capacity.get(robot, held):
                yield contradiction("items", f"{robot} starts with more than it can carry.")


def _whereabouts(delivery: Delivery, things: dict[str, str]) -> list[Atom]:
    return [
        ("holding", where, thing) if where in delivery.robots else ("at", thing, where)
        for thing, where in things.items()
    ]


def _problem(delivery: Delivery) -> str:
    places = delivery.places()
    init = _whereabouts(delivery, delivery.robots | delivery.items)
    init += [("connected", *way) for way in delivery.ways()]
    init += [("forbidden", place) for place in delivery.forbidden]
    for lock in delivery.locks:
        for way in (lock.between, lock.between[::-1]):
            init += [("locked", *way), *([("opens", lock.key, *way)] if lock.key else [])]
    limits = {robot: n for robot, n in delivery.capacity.items() if n < len(delivery.items)}
    taken = {*places, *delivery.robots, *delivery.items}
    unused = (name for n in count() if (name := f"load-{n}") not in taken)
    amounts = list(islice(unused, max(limits.values(), default=-1) + 1))
    init += [("next", *pair) for pair in pairwise(amounts)]
    held = Counter(delivery.items.values())
    for robot, limit in limits.items():
        init += [("load", robot, amounts[held[robot]]), ("capacity", robot, amounts[limit])]
        init += [("full", robot)] if held[robot] == limit else []
    objects = {"agent": delivery.robots, "item": delivery.items, "place": places, "amount": amounts}
    return write_problem("delivery", objects, init, _whereabouts(delivery, delivery.goal))


TEMPLATE = Template(
    __name__,
    "Move robots between places and carry items, with doors, locks, forbidden places and capacity.",
    Delivery,
    {
        "robots": {"rover": "dock"},
        "items": {"sample": "vault", "badge": "dock"},
        "goal": {"sample": "dock"},
        "doors": [["dock", "lobby"], ["lobby", "vault"]],
        "locks": [{"between": ["lobby", "vault"], "key": "badge"}],
    },
    _problem,
    lambda _: {
        "move": "{0} goes from {1} to {2}.",
        "pickup": "{0} picks up {1} at {2}.",
        "drop": "{0} puts down {1} at {2}.",
        "unlock": "{0} unlocks the door between {2} and {3} with {1}.",
    },
)
