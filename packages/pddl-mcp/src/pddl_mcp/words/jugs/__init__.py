"""From what was said of jugs to their facts."""

from math import gcd
from typing import Any

from pddl_mcp.words.grammar import Reader, connectives, words
from pddl_mcp.words.jugs import rules
from pddl_mcp.words.jugs.rules import UNITS, JugsState

_ORDINALS = ["first", "second", "third"]


def facts(state: JugsState) -> dict[str, Any]:
    jugs: dict[str, int] = {}
    for n, size in enumerate(state.sizes):
        jugs[f"jug-{size}-{n + 1}" if f"jug-{size}" in jugs else f"jug-{size}"] = size
    if not jugs:
        state.lack("It is not said which jugs there are.")
    if state.known.get("count", len(jugs)) != len(jugs):
        state.contradict(f"{state.known['count']} jugs are counted, but {len(jugs)} have sizes.")
    if state.has_tap and not state.can["can_fill"]:
        state.contradict("There is said to be a tap, and none.")
    start: dict[str, int | None] = {}
    for which, held in state.start.items():
        state.settle(start, _jug(state, which), held, "A jug's start")
    goal: dict[str, int] = {}
    for which, amount in state.goal.items():
        state.settle(goal, _jug(state, which), amount, "A jug's goal")
    start = {jug: jugs.get(jug, 0) if held is None else held for jug, held in start.items()}
    total = sum(held or 0 for held in start.values())
    if state.halves:
        _halve(state, jugs, total, goal)
    if state.are_all_empty and any(held != 0 for held in start.values()):
        state.contradict("The jugs are said to start empty, and one with water.")
    if total and state.can["can_fill"] and not state.has_tap:
        # As in the puzzle of 8, 5 and 3 litres: all is shared out, or one jug can fill the rest.
        if total == sum(goal.values()) or (len(jugs) > 2 and 2 * total == sum(jugs.values())):
            state.assume("There is no tap or drain but those named: the water is only poured.")
            state.can = {"can_fill": False, "can_empty": state.has_drain}
        else:
            state.lack('A jug starts with water. Say "There is a tap" or "There is no tap".')
    if all(state.can.values()):
        state.assume("Jugs may be filled from a tap and emptied, and start empty unless told.")
    if "target" in state.known:
        state.assume("The amount must end in one jug, whichever.")
        target, step = state.known["target"], gcd(*state.sizes) or 1
        if max(state.sizes, default=0) < target <= sum(state.sizes) and not target % step:
            state.lack(f"No one jug holds {target}. Say what each jug should hold.")
    return {
        "jugs": jugs,
        "start": start,
        "target": state.known.get("target"),
        "goal": goal,
        **state.can,
    }


def _halve(state: JugsState, jugs: dict[str, int], total: int, goal: dict[str, int]) -> None:
    holders = [jug for jug, size in jugs.items() if 2 * size >= total]
    if not total or total % 2 or state.known.get("total", total) != total or len(holders) != 2:
        state.lack("It is not clear where the halves go. Say what each jug should hold.")
        return
    state.assume(f"The halves end in {' and '.join(holders)}.")
    for jug in holders:
        state.settle(goal, jug, total // 2, "A jug's goal")


def _jug(state: JugsState, which: int | str) -> str:
    if which in _ORDINALS[: len(state.sizes)]:
        which = state.sizes[_ORDINALS.index(str(which))]
    elif isinstance(which, str) and (len(which) == 1 or which in _ORDINALS):
        if which not in state.names:
            state.lack(f"It is not said how large jug {which} is.")
        which = state.names.get(which, 0)
    elif isinstance(which, str):
        pick = min if which.startswith(("small", "little")) else max
        which = pick(state.sizes, default=0)
    if state.sizes.count(which) > 1:
        state.lack(f"Several jugs hold {which}, and it is not said which is meant.")
    return f"jug-{which}"


READER = Reader(
    JugsState,
    [connectives.RULES, rules.RULES],
    facts,
    sample="With jugs of 4 and 9 litres, measure 6 litres.",
    sure_signs=words("jug jugs"),
    signs=frozenset(UNITS) - {"l"} | words("jug jugs bucket buckets pitcher measure"),
)
