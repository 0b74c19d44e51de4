"""Which places are joined, and which way, in words."""

from itertools import combinations, pairwise, product

from pddl_mcp.words.delivery.nouns import mentions
from pddl_mcp.words.delivery.state import DeliveryState, Pair
from pddl_mcp.words.grammar import Clause, Mention, Role, RuleSet, Unclear, listing
from pddl_mcp.words.scene.introductions import introduces
from pddl_mcp.words.scene.placements import goes_to

RULES = RuleSet()
RULES.phrases = {
    "thing": mentions,
    "topic": "delivery/navigation/gripper/grippers/robot",
    "building": "house/office/building/warehouse/flat/apartment/floor/factory/hospital/home",
    "prep": "at/in/inside/on",
    "actor": """<thing:actor> [[,] [\\(] [<which> <be>] [<posture> | starting] <prep> <thing:base>
        [,] [\\)]] | it/he/she | <we>""",
    "one_way": "one-way | one way | unidirectional",
    "two_way": "two-way/bidirectional/open/unlocked | two way",
    "locked": "locked",
    "opening": """door/doors/doorway/doorways/passage/passages/path/paths/road/roads
        | link/links/connection/connections/corridor/corridors/hallway/hallways
        | bridge/tunnel/route/routes""",
    "door": """[<det>] [only/single/direct] [<one_way:one_way> | <two_way> | <locked:locked>]
        <opening>""",
    "by_door": "[by/via/through <door>]",
    "direction": """[,] [\\(] (<only_so:one_way> | [in] both ways/directions | and back | and vice
        versa) [\\)]""",
    "only_so": """[only] <one_way> [only] | in one direction [only] | but not (back | the other way
        [round/around] | vice versa)""",
    "joins": """[<each>] [<solely>] (connect~/link~/lead~/open~ to/with/into/onto
        | adjoins/adjoin/borders/border/connects/neighbors/neighbours | [<be>] [<each>
        | <solely>] (connected/linked/joined/adjacent/next/attached) [only] to/with | has/have
        <door> [leading] to/into | give/gives access to | share/shares <door> with)""",
    "solely": "only",
    "pair": "[between] <thing:a> and <thing:b> | <thing:a> -/<-> <thing:b>",
    "pairs": listing("<pair>"),
    "ways": listing("<way>"),
    "way": "[from] <thing:a> to/into <thing:b> ",
    "the_door": """<door> (between <thing:a> and <thing:b> | from <thing:a> to/into <thing:b>
        | to/into/of <thing:b>) | [the] <thing:b> ['s] door""",
    "places": "<thing> {, <thing>} [[,] and/or/nor <thing>]",
    "parted": """(do/does not (connect/link/lead/open) | <be> not
        connected/linked/joined/adjacent/next) to/with/into""",
    "line": "line/row/chain",
    "ring": "ring/circle/loop",
    "in_turn": "[,] in that/this order",
}


@RULES.rule("<det> <building> (has/contains | consists of) <group> <called> <roster:x>")
def building_has(state: DeliveryState, clause: Clause) -> None:
    if state.nouns.kind[clause.get("kind")] != "place":
        raise Unclear("It does not say where in it they are.")
    introduces(state, clause)


def _connect(state: DeliveryState, pairs: list[Pair], clause: Clause) -> None:
    places = {value.noun for _, value in clause.captures if isinstance(value, Mention)}
    for article, noun in pairwise(token.word for token in clause.tokens):
        if article == "the" and noun in ("corridor", "hallway") and noun not in places:
            raise Unclear(f'Is the {noun} a place of its own? Say "connects to", or "a door".')
    for a, b in pairs:
        if a == b:
            raise Unclear(f"It connects {a} to itself.")
        is_one_way = "one_way" in clause
        if state.are_all_one_way:
            raise Unclear("Give every door before saying that all are one-way.")
        if state.doors.get((b, a)) is False and is_one_way:
            del state.doors[b, a]
        state.doors[a, b] = is_one_way or state.doors.get((a, b), False)
        if "locked" in clause:
            state.locks.setdefault((a, b), None)
        state.door, state.latest = (a, b), [b]
    state.reached = list(dict.fromkeys(b for _, b in pairs))
    state.was_door_last = len(pairs) == 1 and clause.says("door")
    state.was_one_way = "one_way" in clause
    state.is_map_whole |= clause.says("only") and clause.says("door", "doors")
    if state.was_one_way or clause.says("ways", "two-way", "back", "versa", "between"):
        return
    if clause.says("can"):
        state.maybe_one_way += pairs
    elif clause.says("lead", "leads", "from"):
        state.likely_two_way += pairs
        state.assume("Doors go both ways, unless they are called one-way.")


@RULES.rule(
    "<things:a> <joins> <things:b> <by_door> [<direction>]",
    "from <thing:a> [,] <door> lead~/go~ to <things:b> [<direction>]",
    "<things:a> [<and> <things:a>] 连接/连通/通向/通往/连着 <things:b>",
)
@RULES.rule(
    """from <thing:a> [,] (<we> | [the] robot | it | one) can
        (reach/enter | go/move/travel/get/walk to/into) <places:b>"""
)
def joins(state: DeliveryState, clause: Clause) -> None:
    if clause.says("only") and clause.says("lead", "leads", "open", "opens"):
        raise Unclear('Say "one-way" if the door cannot be used both ways.')
    these, those = state.places(clause, "a"), state.places(clause, "b")
    state.remember(list(these))
    _connect(state, [(a, b) for a in these for b in those], clause)


@RULES.rule("[,] <which> <joins> <things:b> <by_door> [<direction>]", role=Role.TAIL)
@RULES.rule("[it] <joins> <things:b> <by_door> [<direction>]", cost=2)
def also_joins(state: DeliveryState, clause: Clause) -> None:
    about = state.latest if clause.says("which", "that") else state.subjects
    is_plural = clause.says("are", "both", "all", "each", "connect", "lead", "link", "open")
    if is_plural and clause.says("which", "that"):
        about = list(state.reached)
    elif len(about) != 1 and not is_plural:
        about = []
    these = [each for each in about if isinstance(each, str)]
    if not these:
        raise Unclear("It is not clear which place is meant.")
    state.declare(these, "place")
    _connect(state, list(product(these, state.places(clause, "b"))), clause)


@RULES.rule("<thing:a> to <things:b>", cost=1.4)
def verb_left_out(state: DeliveryState, clause: Clause) -> None:
    if state.is_in_goal:
        relabelled = tuple(({"a": "x", "b": "y"}[label], x) for label, x in clause.captures)
        if len(clause.all("b")) > 1:
            raise Unclear("It gives several destinations.")
        goes_to(state, Clause(clause.rule, clause.tokens, relabelled))
    elif not (state.doors or state.lists_doors) or any(state.doors.values()):
        raise Unclear("It has no verb.")
    else:
        joins(state, clause)


@RULES.rule(
    "<door> [[that/which] (connect~/link~/join~/run~/exist~) | <be> | :] [:] <pairs> [<direction>]",
    """<door> [[that/which] (connect~/link~/join~/lead~/go~/run~) | <be> | :] [:] <ways>
        [<direction>]""",
    "<pairs> <be> connected/linked/joined/adjacent [to each other] <by_door> [<direction>]",
    "<thing:a> <and> <thing:b> [是] (相连/连通/相通/相邻/连接/相连接 | 之间有门) [的]",
    "<thing:a> <and> <thing:b> 之间有 一 扇/道 门",
)
@RULES.rule("(<we> | [the] robot | it) can [only] go/move/travel/get <ways> [<direction>]")
@RULES.rule("(<we> | [the] robot | it) can go/move/travel <pairs>")
def doors_between(state: DeliveryState, clause: Clause) -> None:
    if "one_way" in clause and not clause.says("to", "into"):
        raise Unclear('It does not say which way. Use "from" and "to".')
    pairs = zip(state.places(clause, "a"), state.places(clause, "b"), strict=True)
    _connect(state, list(pairs), clause)


@RULES.rule("[the] rooms/places/locations <be> connected/linked/joined <as_follows>")
def doors_follow(state: DeliveryState, _: Clause) -> None:
    state.lists_doors = True


@RULES.rule("(another [one] | one) [connect~/link~/join~/lead~] (<ways> | <pairs>)", cost=1.2)
def another_door(state: DeliveryState, clause: Clause) -> None:
    if state.was_one_way and all(state.doors.values()) and clause.says("another"):
        clause = clause.adding("one_way")
    elif not state.doors or any(state.doors.values()) or state.locks:
        raise Unclear("It is not clear what kind of door this is.")
    doors_between(state, clause)


@RULES.rule(
    "<thing:a> <parted> <places:b>",
    "no [direct] <opening> (between <thing:a> and | from <thing:a> to) <thing:b>",
    "<thing:a> and <thing:b> <be> not connected/linked/adjacent",
)
def are_parted(state: DeliveryState, clause: Clause) -> None:
    state.walls += product(state.places(clause, "a"), state.places(clause, "b"))


@RULES.rule(
    "<things:a> (has/have no <opening> | <be> (isolated | cut off | not connected to anything))"
)
def has_no_door(state: DeliveryState, clause: Clause) -> None:
    state.isolated += state.places(clause, "a")


@RULES.rule("(all [the] | every/each | the) <opening> <be> <one_way>")
def all_are_one_way(state: DeliveryState, _: Clause) -> None:
    if not state.doors or set(state.doors) - {*state.likely_two_way, *state.maybe_one_way}:
        raise Unclear('Give the doors first, each with "from" and "to".')
    state.doors = dict.fromkeys(state.doors, True)
    state.are_all_one_way = True


@RULES.rule(
    "<things:a> (<be> [connected/arranged/linked] in | form) a (<line> | <ring:ring>) [<in_turn>]"
)
@RULES.rule(
    "<group> [arranged/connected] in a (<line> | <ring:ring>) <called> <roster:x> [<in_turn>]"
)
def in_a_row(state: DeliveryState, clause: Clause) -> None:
    row = state.places(clause, "a") or state.places(clause, "x")
    if clause.get("count", len(row)) != len(row):
        raise Unclear(f"It counts {clause.get('count')} but names {len(row)}.")
    state.remember(list(row))
    _connect(state, list(pairwise(row + row[:1] * ("ring" in clause))), clause)


@RULES.rule("each [one | <kind>] <joins> (the next [one | <kind>] | its neighbours/neighbors)")
def each_joins_the_next(state: DeliveryState, clause: Clause) -> None:
    row = [each for each in state.subjects if isinstance(each, str) and state.is_a(each, "place")]
    if len(row) < 2:
        raise Unclear("No list of places comes just before it.")
    _connect(state, list(pairwise(row)), clause)


@RULES.rule("<things:a> <be> all connected [to (each other | one another)]")
def all_join(state: DeliveryState, clause: Clause) -> None:
    _connect(state, list(combinations(state.places(clause, "a"), 2)), clause)


@RULES.rule(
    """(all [the] | the) rooms/places/locations <be> [all] [fully] connected [to (each
        other | one another)]""",
    "every/each room/place/location <joins> (every other [room/place/location] | all [the] others)",
)
def everything_joins(state: DeliveryState, clause: Clause) -> None:
    state.all_connected = clause.says("all", "every", "each", "fully", "other", "another")


@RULES.rule(
    "[all] [the] <opening> (<be> <two_way> | go/work both ways)", "there <be> no other <opening>"
)
def as_assumed(state: DeliveryState, clause: Clause) -> None:
    state.is_map_whole |= clause.says("other")
    state.all_two_way |= not clause.says("other")
    if not clause.says("other") and (any(state.doors.values()) or state.locks):
        raise Unclear("It goes against what was said of one door.")


@RULES.rule("<the_door> <be> <one_way:one_way> [only]")
def is_one_way(state: DeliveryState, clause: Clause) -> None:
    if not clause.says("from"):
        raise Unclear('It does not say which way. Use "from" and "to".')
    doors_between(state, clause)
