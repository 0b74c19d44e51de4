"""Which places are joined and which way, and which are locked or barred, in words."""

from itertools import combinations, pairwise, product

from pddl_mcp.words.delivery.state import DeliveryState, Pair, mentions
from pddl_mcp.words.grammar import Clause, Cue, Mention, RuleSet, Unclear
from pddl_mcp.words.grammar.parsing import Role
from pddl_mcp.words.grammar.phrases import listing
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
    "opening": """door/doors/doorway/doorways/passage/passages/path/paths/road/roads
        | link/links/connection/connections/corridor/corridors/hallway/hallways
        | bridge/tunnel/route/routes""",
    "door": """[<det>] [only/single/direct] [<one_way:one_way> | <two_way> | locked:locked]
        <opening>""",
    "by_door": "[by/via/through <door>]",
    "direction": """[,] [\\(] (<only_so:one_way> | [in] both ways/directions | and back | and vice
        versa) [\\)]""",
    "only_so": """[only] <one_way> [only] | in one direction [only] | but not (back | the other way
        [round/around] | vice versa)""",
    "joins": """[<each>] [only] (connect~/link~/lead~/open~ to/with/into/onto
        | adjoins/adjoin/borders/border/connects/neighbors/neighbours | [<be>] [<each>
        | only] (connected/linked/joined/adjacent/next/attached) [only] to/with | has/have
        <door> [leading] to/into | give/gives access to | share/shares <door> with)""",
    "pair": "[between] <thing:a> and <thing:b> | <thing:a> -/<-> <thing:b>",
    "pairs": listing("<pair>"),
    "ways": listing("<way>"),
    "way": "[from] <thing:a> to/into <thing:b> ",
    "the_door": """<door> (between <thing:a> and <thing:b> | from <thing:a> to/into <thing:b>
        | to/into/of <thing:b>) | [the] <thing:b> ['s] door""",
    "places": "<thing> {, <thing>} [[,] and/or/nor <thing>]",
    "parted": """(do/does not (connect/link/lead/open) | <be> not
        connected/linked/joined/adjacent/next) to/with/into""",
    "in_turn": "[,] in that/this order",
    "a_door": "<the_door> | that/this/the door",
    "needs": """need~/require~ | [can] [only] (opens | [be/is] opened/unlocked/entered) [only]
        with/by/using""",
    "enter": """enter~/visit~/cross~/use~ | go~/pass~/move~/travel~/drive~/walk~ through/into/via
        | step~ in/into""",
    "shut": "blocked/closed/sealed/impassable/jammed [off]",
    "barred": """off-limits/forbidden/prohibited/restricted/inaccessible | off limits | flooded | on
        fire | under construction | out of bounds | not allowed/accessible | a no-go zone/area
        | <shut>""",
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
    """from <thing:a> [,] (<we> | [the] robot | it | one) can
        (reach/enter | go/move/travel/get/walk to/into) <places:b>""",
    "<things:a> <joins> <things:b> <by_door> [<direction>]",
    "from <thing:a> [,] <door> lead~/go~ to <things:b> [<direction>]",
    "<things:a> [<and> <things:a>] 连接/连通/通向/通往/连着 <things:b>",
)
def joins(state: DeliveryState, clause: Clause) -> None:
    if clause.says("only") and clause.says("lead", "leads", "open", "opens"):
        raise Unclear('Say "one-way" if the door cannot be used both ways.')
    these, those = state.places(clause, "a"), state.places(clause, "b")
    state.remember(list(these))
    _connect(state, [(a, b) for a in these for b in those], clause)


@RULES.tail("[,] <which> <joins> <things:b> <by_door> [<direction>]")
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
    """<group> [arranged/connected] in a (line/row/chain | ring/circle/loop:ring) <called>
        <roster:x> [<in_turn>]""",
    """<things:a> (<be> [connected/arranged/linked] in | form) a (line/row/chain
        | ring/circle/loop:ring) [<in_turn>]""",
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


def _is_same(one: tuple[str | None, str], other: tuple[str | None, str]) -> bool:
    return set(one) - {None} <= set(other) or set(other) - {None} <= set(one)


def _named_door(state: DeliveryState, clause: Clause) -> tuple[str | None, str]:
    if "b" in clause:
        state.door = next(iter(state.places(clause, "a")), None), state.places(clause, "b")[0]
    if state.door is None:
        raise Unclear("It is not clear which door is meant.")
    return state.door


@RULES.rule(
    "(<a_door> | <thing:b>) <be> locked [with/by <thing:key>]",
    "(<a_door> | entering <thing:b> | <thing:b>) <needs> <thing:key> [to open/enter/unlock [it]]",
    """[only] <thing:key> (opens/unlocks | can open/unlock | is needed/required (for | to
        open/enter/unlock)) (<a_door> | it | <thing:b>)""",
)
@RULES.rule("[it | <which>] <needs> <thing:key> [to open/unlock [it]]", cost=2)
def is_locked(state: DeliveryState, clause: Clause, key: str = "") -> None:
    """Its key is the one named, or else the one given."""
    if "b" not in clause and not state.locks:
        raise Unclear("No locked door comes before it.")
    door = _named_door(state, clause) if "b" in clause else list(state.locks)[-1]
    door = next((known for known in state.locks if _is_same(known, door)), door)
    state.locks.setdefault(door, None)
    if key := next(iter(state.names(clause, "key")), key):
        if state.locks[door] not in (None, key):
            raise Unclear("That door has a key already.")
        state.declare([key], "item")
        state.locks[door] = key
        state.remember([key])


@RULES.rule("[it] opens/unlocks <a_door>", cost=2)
def also_opens(state: DeliveryState, clause: Clause) -> None:
    if len(state.subjects) != 1 or not state.is_key(key := state.subjects[0]):
        raise Unclear("It is not clear which key is meant.")
    is_locked(state, clause, str(key))


@RULES.rule(
    """<thing:key> (to/for | <which> opens/unlocks) (<a_door> | it | <thing:b>) <state> <prep>
        <thing:y>""",
    "its <thing:key> <state> <prep> <thing:y>",
)
def key_lies(state: DeliveryState, clause: Clause) -> None:
    is_locked(state, clause)
    state.put_all(state.subjects, state.when(clause), clause)


@RULES.rule("it/which is locked [with/by <thing:key>]")
def that_is_locked(state: DeliveryState, clause: Clause) -> None:
    if not state.was_door_last:
        raise Unclear("It is not clear which door is meant.")
    state.locks.setdefault(_named_door(state, clause), None)
    is_locked(state, clause)


@RULES.rule("<the_door> <be> <shut>")
def is_shut(state: DeliveryState, clause: Clause) -> None:
    if clause.says("closed"):
        raise Unclear('A closed door might be opened. Say "blocked" or "locked".')
    state.shut.append(_named_door(state, clause))


@RULES.tail(
    "(without | [and/but] never/not) <enter> <places:no>",
    "[while] avoiding <places:no> | (staying/keeping) (out of | away from | clear of) <places:no>",
    "(不要/不能/不得/不/禁止) (经过/进入/通过) <places:no> | 避开/绕过/绕开 <places:no>",
)
@RULES.rule(
    "[<actor> <should>] (avoid | stay/keep (out of | away from | clear of)) <places:no>",
    """([<actor>] <cannot> | do not [let <actor>] | never | no robot may/can)
        (<enter> | go in/to) <places:no>""",
    "<places:no> (<be> <barred> | <should> be avoided | <cannot> be entered/visited/used)",
    "<places:no> (禁止/不能/不许/不得) (进入/通行/经过/通过)",
    "[<actor>] <be> not allowed/permitted in/into/inside <places:no>",
)
def keeps_out(state: DeliveryState, clause: Clause) -> None:
    named = state.names(clause, "actor") or state.subjects * clause.says("it")
    if Cue.ORDER in clause.cues or any(state.is_a(each, "item") for each in named):
        raise Unclear("A place can be barred only to the robot, and only for the whole plan.")
    state.actor(clause)
    state.forbidden += state.places(clause, "no")
    state.was_barred_last = True
    if clause.has_role(Role.TAIL):
        state.ban_scope = state.placements[state.sentence_start :] or None


@RULES.rule(
    "[so] ([<actor> <should>] avoid | [<actor>] <cannot> <enter> | do not <enter>) it", cost=1.2
)
@RULES.rule("[so] [<actor>] (<cannot> | do not) go there", cost=1.2)
def keeps_out_of_it(state: DeliveryState, clause: Clause) -> None:
    if not state.was_barred_last:
        raise Unclear("It is not clear which place is meant.")
    state.actor(clause)
