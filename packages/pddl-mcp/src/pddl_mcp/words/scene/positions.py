"""The record of what is where: its sorting into a start and a goal, and its checks."""

from itertools import pairwise, product

from pddl_mcp.words.grammar import Captures, When, plural
from pddl_mcp.words.scene.state import Every, Scene

_VEHICLES = dict.fromkeys(["vehicle", "vehicles"], ("truck", "airplane"))


def positions(state: Scene) -> tuple[dict[str, str], dict[str, str]]:
    """Where each thing starts, and where it must end."""
    known: dict[When, dict[str, str]] = {when: {} for when in When}
    stated = dict.fromkeys(state.placements)
    for each in sorted(stated, key=lambda p: isinstance(p.thing, Every) and p.thing.others):
        if isinstance(each.thing, str):
            things = [each.thing]
        elif not (things := state.members(each.thing)):
            state.lack(f"No {each.thing.noun or state.cargo} is named.")
        else:
            placed = known[each.when] if each.thing.others else ()
            things = [x for x in things if x not in placed and x not in each.thing.but]
        for thing in things:
            _record(state, known, thing, each.where, each.when)
    if unsure := known[When.UNSURE]:
        when = _time_of(state, unsure, known[When.START], known[When.GOAL])
        for thing, where in unsure.items() if when else ():
            _record(state, known, thing, where, when or When.UNSURE)
    for pair in state.swaps:
        _swap(state, known, *pair)
    for thing in set(state.unbound).intersection(known[When.GOAL]):
        state.contradict(f"{thing} is given a place to end, and said to need none.")
    _check_promises(state, known[When.GOAL])
    return known[When.START], known[When.GOAL]


def _swap(state: Scene, known: dict[When, dict[str, str]], one: str, other: str) -> None:
    start = dict.fromkeys((one, other) if state.usual_start else (), state.usual_start)
    start |= known[When.START]
    if not {one, other} <= start.keys() or start[one] == start[other]:
        state.lack(f"To be swapped, {one} and {other} need two different places to start.")
        return
    for this, that in ((one, other), (other, one)):
        _record(state, known, this, that if start[that] == this else start[that], When.GOAL)


def _record(
    state: Scene, known: dict[When, dict[str, str]], thing: str, at: str, when: When
) -> None:
    what = {When.START: "start", When.GOAL: "goal", When.UNSURE: "place"}[when]
    state.settle(known[when], thing, at, f"The {what} of {thing}")


def _time_of(
    state: Scene, unsure: dict[str, str], start: dict[str, str], goal: dict[str, str]
) -> When | None:
    if unsure.keys() <= start.keys():
        if state.goal_is_open or not goal:
            return When.GOAL
    elif not unsure.keys() & start.keys() and (
        unsure.keys() & goal.keys() or not state.goal_is_open
    ):
        return When.START
    thing, where = next(iter(unsure.items()))
    state.lack(f'Is {thing} at {where} at the start, or in the end? Say "starts" or "should be".')
    return None


def _check_promises(state: Scene, goal: dict[str, str]) -> None:
    for noun, is_of_all in state.promised.items():
        members = state.members(Every(noun))
        aimless = [name for name in members if name not in goal]
        if len(aimless) == len(members) or (is_of_all and aimless):
            state.lack(f"No destination is given for {', '.join(aimless[:5]) or plural(noun)}.")


def check_claims(state: Scene, start: dict[str, str]) -> None:
    """The facts have to bear out a remark such as "each city has two trucks".

    In its captures, `at` stands between two lists, of which one is said to hold the other.
    """
    for clause, subjects in state.claims:
        cuts = [n for n, (label, _) in enumerate(clause.captures) if label == "at"]
        parts = [clause.captures[a:b] for a, b in pairwise([0, *cuts, None])]
        for one, other in pairwise(parts):
            if "each" in dict(other) or ("each" not in dict(one) and other[0][1] in ("of", "for")):
                one, other = other, one
            unnamed = [([x for each in subjects for x in state.each_of(each)], None)]
            pairs = product(_counted(state, one) or unnamed, _counted(state, other) or [([], None)])
            if not all(_holds(start, a, b, n, "each" in dict(one)) for (a, _), (b, n) in pairs):
                state.doubt("The facts given do not bear it out. Name the things meant.", [clause])


def _counted(state: Scene, captures: Captures) -> list[tuple[list[str], int | None]]:
    """The things of each kind that is mentioned, and the number said."""
    return [
        (
            [x for each in _VEHICLES.get(noun, [noun]) for x in state.members(Every(each))],
            int(number) if before == "count" else None,
        )
        for (before, number), (label, noun) in pairwise([("", ""), *captures])
        if label in ("generic", "kind", "single")
    ]


def _holds(
    start: dict[str, str], these: list[str], those: list[str], n: int | None, each: bool
) -> bool:
    """Whether each of these holds, or lies in, that number of those, or else any."""
    around = {x: {x, (at := start.get(x, x)), start.get(at, at)} for x in (*these, *those)}
    placed = {*start, *start.values()}.intersection(these)  # a range may name more than there are
    found = [{y for y in those if x in around[y] or y in around[x]} for x in placed]
    is_the_total = not each and n == len(set().union(*found))
    return all(found) and (n is None or is_the_total or {*map(len, found)} == {n})
