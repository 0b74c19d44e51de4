"""From what was said of robots and items to their facts."""

from collections import Counter
from typing import Any

from pddl_mcp.words.delivery import doors, trips
from pddl_mcp.words.delivery.floor_plan import check_directions, check_places, map_facts
from pddl_mcp.words.delivery.state import CARRYING, CHINESE, NOUNS, DeliveryState
from pddl_mcp.words.grammar import Reader, plural
from pddl_mcp.words.grammar import When as When
from pddl_mcp.words.grammar import words as words
from pddl_mcp.words.scene import scene_rules
from pddl_mcp.words.scene.positions import check_claims, positions
from pddl_mcp.words.scene.state import Every


def facts(state: DeliveryState) -> dict[str, Any]:
    _check_order(state)
    start, goal = positions(state)
    for where in (*start.values(), *goal.values()):
        if state.kind_of(where) != "robot":
            state.declare([where], "place")
    robots = state.members(Every("robot")) or [state.default_robot()]
    items = [name for name in state.named if name not in robots and not state.is_a(name, "place")]
    _check_roles(state, items, start, goal)
    _place_robots(state, robots, start, goal)
    check_claims(state, start)
    for robot in state.returns:
        state.settle(goal, robot, start.get(str(robot)), f"The goal of {robot}")
    for item in (item for thing in state.picked for item in state.each_of(thing)):
        if item not in goal and not (state.locks and _opens_a_door(state, item)):
            state.lack(f"It is not said where to take {item}.")
    if len(robots) > 1 and state.actors:
        state.lack("With several robots, a delivery or a ban cannot be given to just one of them.")
    if state.is_ordered and max(len(goal.keys() - robots), len(goal.keys() & robots)) > 1:
        state.lack("An order or manner of several deliveries cannot be planned for.")
    wishes = set(state.goals)
    for item in sorted(set(state.owned) - goal.keys()):  # "The robot has a low battery."
        if not _opens_a_door(state, item):
            state.lack(f'Is {item} a load, or a limit on the robot? For a load, say "holds".')
    for noun in sorted(state.generic) * any(each.thing == Every() for each in wishes):
        if not state.members(Every(noun)) and NOUNS.kind[noun] == "item":
            state.lack(f"It is not said which {plural(noun)} there are, or where.")
    if state.ban_scope and not wishes <= set(state.ban_scope):
        state.lack("Does the ban hold for every trip? Then give it a sentence of its own.")
    if not goal:
        state.lack("It is not said what should end where.")
    facts = {
        "robots": {robot: start[robot] for robot in robots if robot in start},
        "items": {item: start[item] for item in items if item in start},
        "goal": goal,
        "capacity": _capacities(state, robots, items),
    }
    plan = map_facts(state, [item for item in items if _opens_a_door(state, item)])
    check_directions(state, start, goal, robots)
    check_places(state, set(start.values()) | set(goal.values()))
    return facts | plan


def _opens_a_door(state: DeliveryState, item: str) -> bool:
    return state.is_key(item) or item in state.locks.values()


def _check_order(state: DeliveryState) -> None:
    """ "Go to the lab, then deliver..." makes the lab a stop, which a goal cannot express."""
    stop = None
    for each in state.goals:
        if state.is_a(each.thing, "robot"):
            stop = each.where
        elif stop:
            state.lack(f"Is {stop} a stop on the way, or the end? Give a robot's end last.")
            return


def _check_roles(
    state: DeliveryState, items: list[str], start: dict[str, str], goal: dict[str, str]
) -> None:
    has_robot = not state.reading.assumptions.count("There is one robot, robot1.")
    for item in items:
        is_cargo = state.is_a(item, "item") or (
            item in goal and has_robot and item not in state.capitalised
        )
        if not is_cargo:
            state.lack(f"It is not said whether {item} is a robot, or an item to carry.")
        elif item not in start:
            state.lack(f"It is not said where {item} starts.")
    used = {*start.values(), *goal.values(), *items}
    is_labelled = any(name[-1].isdigit() or not name[1:] for name in used)
    if not (has_robot or is_labelled or any(map(state.symbols.kind, used - set(items)))):
        state.lack("Nothing says that a robot is to carry this between places.")
    for name in (*start, *goal):
        if state.is_a(name, "place"):
            state.contradict(f"{name} is used both as a place and as something that moves.")
    found = Counter(state.kind_of(name) or "item" for name in state.named)
    for noun, counted in state.counts.items():
        kind = state.nouns.kind[noun]
        named = len(state.members(Every(noun))) or found[kind]
        if named != counted and (
            kind != "place" or (state.forbidden and named < counted and not state.doors)
        ):
            state.contradict(f"{counted} {plural(noun)} are counted, but {named} are named.")


def _place_robots(
    state: DeliveryState, robots: list[str], start: dict[str, str], goal: dict[str, str]
) -> None:
    origins = {start[item] for item in goal if item in start}
    for robot in robots:
        if robot in start:
            continue
        if len(robots) == len(origins) == 1 and robot not in goal and robot not in origins:
            start[robot] = origins.pop()
            state.assume(f"{robot} starts at {start[robot]}.")
        else:
            state.lack(f"It is not said where {robot} starts.")


def _capacities(state: DeliveryState, robots: list[str], items: list[str]) -> dict[str, int]:
    limits: dict[str, int] = {}
    for who, limit in state.capacity.items():
        for robot in robots if isinstance(who, Every) else [who]:
            state.settle(limits, robot, limit, f"The capacity of {robot}")
    for noun in state.loads:
        if noun == "hands" and not limits:
            state.lack("It is not said how many hands the robot has.")
        elif noun != "hands" and len(state.members(Every(noun))) < len(items):
            state.lack(f'Does the capacity count only {plural(noun)}? Say "items".')
    if len(items) > 1 and (unlimited := [robot for robot in robots if robot not in limits]):
        state.assume(f"{', '.join(unlimited)} can carry any number of items.")
    return limits


READER = Reader(
    DeliveryState,
    [*scene_rules(NOUNS), doors.RULES, trips.RULES],
    facts,
    sample=(
        "Robot r1 is in the hall. The hall connects to the lab. Box b1 is in the lab. "
        "Deliver b1 to the hall."
    ),
    signs=" ".join([*NOUNS.forms, *CARRYING, *(w[0] for w in CHINESE), "r", "从"]),
    sure_signs="robot robots 器",
)
