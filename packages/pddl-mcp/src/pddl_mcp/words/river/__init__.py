"""From what was said of a crossing to its facts."""

from itertools import pairwise
from typing import Any

from pddl_mcp.words.grammar import Reader, connectives, plural, words
from pddl_mcp.words.river import rules
from pddl_mcp.words.river.rules import FOOD, RiverState

_CLASSICS = [
    (words("wolf"), words("goat sheep lamb"), words("cabbage cabbages")),
    (words("fox"), words("goose chicken hen duck"), words("beans grain corn wheat")),
]


def facts(state: RiverState) -> dict[str, Any]:
    if state.is_classic and not state.items:
        state.items = dict.fromkeys(["wolf", "goat", "cabbage"])
        state.assume("The items are a wolf, a goat and a cabbage.")
    items = list(state.items)
    if state.is_classic:
        _complete_the_classic(state, items)
    conflicts = [[_item(state, name) for name in pair] for pair in state.conflicts.values()]
    if not state.crosses:
        state.lack("It is not said what should cross the river.")
    if state.sent and state.sent != set(items):
        state.lack(f"It is not said where {', '.join(sorted(set(items) - state.sent))} should end.")
    if state.placed and state.placed != set(items):
        state.lack("Only a start with everything on one bank can be planned for.")
    if state.counts_animals and (food := FOOD.intersection(items)):
        state.lack(f'Does the {min(food)} take up room in the boat? Say "items".')
    for eater, _ in conflicts:
        if eater.endswith("s") and not eater.endswith(("ss", "us")):
            state.lack(f"It is not said how many {eater} there are. Name each.")
    if state.known.get("count", len(items)) != len(items):
        state.contradict(f"{state.known['count']} items are counted, but {len(items)} are named.")
    if state.is_peaceful and conflicts:
        state.contradict("Nothing is said to eat anything, and yet something does.")
    if not conflicts and not state.is_peaceful:
        famous = {name for roles in _CLASSICS for role in roles for name in role}
        if len(famous.intersection(items)) > 1:
            state.lack(
                "It is not said what may not be left together. If nothing, say "
                '"Nothing eats anything".'
            )
        state.assume("Anything may be left with anything.")
    facts = {"items": items, "conflicts": conflicts, **_banks(state)}
    if "capacity" not in state.known:
        state.lack("It is not said how many items the boat takes.")
        return facts
    return facts | {"capacity": state.known["capacity"]}


def _item(state: RiverState, name: str) -> str:
    return next(
        (item for item in state.items if name in (item, plural(item)) or plural(name) == item), name
    )


def _banks(state: RiverState) -> dict[str, str]:
    opposites = [("left", "right"), ("north", "south"), ("east", "west"), ("near", "far")]
    opposite = {a: b for pair in opposites for a, b in (pair, pair[::-1])}
    start, goal = state.known.get("from"), state.known.get("to")
    start = start or opposite.get(goal or "right", "near")
    return {"start": start, "goal": goal or opposite.get(start, "far")}


def _complete_the_classic(state: RiverState, items: list[str]) -> None:
    for roles in _CLASSICS:
        chain = [item for role in roles for item in items if item in role]
        if len(chain) == len(items) == len(roles):
            usual = {frozenset(pair) for pair in pairwise(chain)}
            if state.is_named and state.conflicts and not usual <= state.conflicts.keys():
                state.lack("Do the classic puzzle's conflicts hold too? Give every conflict.")
            if not state.conflicts:
                state.conflicts = {frozenset(p): p for p in pairwise(chain)}
                state.assume(
                    "As in the classic puzzle, the {} eats the {}, which eats the {}.".format(
                        *chain
                    )
                )
            if "capacity" not in state.known:
                state.known["capacity"] = 1
                state.assume("As in the classic puzzle, the boat takes one item.")


READER = Reader(
    RiverState,
    [connectives.RULES, rules.RULES],
    facts,
    sample=(
        "Get a cat and a mouse over the river. The boat holds the rower and one item. "
        "The cat eats the mouse."
    ),
    sure_signs=words("river 河"),
    signs=words(
        "river boat raft canoe rowboat ferry stream farmer wolf goat cabbage 河 农 狼 羊 船"
    ),
)
