"""Jugs, in words."""

from collections.abc import Iterator
from math import gcd
from typing import Any

from pddl_mcp.words.grammar import Clause, Cue, Discourse, Reader, RuleSet, Scan, Unclear, words
from pddl_mcp.words.grammar.phrases import listing

_VESSELS = "jug bucket container bottle jar pitcher can pail vessel flask beaker tank"
_LIQUIDS = words("water milk wine oil juice")
UNITS = {
    spelling: spellings.split()[0]
    for spellings in (
        "litre litres liter liters l 升",
        "gallon gallons gal",
        "quart quarts",
        "pint pints",
        "ml millilitre millilitres milliliter milliliters",
        "ounce ounces oz",
        "cup cups",
        "unit units",
    )
    for spelling in spellings.split()
}
_ORDINALS = ["first", "second", "third"]


def _letter(scan: Scan, at: int) -> Iterator[tuple[int, str]]:
    word = scan.words[at]
    is_name = word and (scan.tokens[at].is_capital or scan.words[at - 1] in _VESSELS.split())
    if is_name and len(word) == 1 and word in "abcdxyz":
        yield at + 1, word


class JugsState(Discourse):
    def __init__(self) -> None:
        super().__init__()
        self.sizes: list[int] = []
        self.names: dict[str, int] = {}
        self.known: dict[str, Any] = {}
        self.start: dict[int | str, int | None] = {}
        self.goal: dict[int | str, int] = {}
        self.can = {"can_fill": True, "can_empty": True}
        self.has_tap = self.has_drain = self.are_all_empty = self.halves = False

    def survey(self, clauses: list[Clause]) -> None:
        if len(liquids := _LIQUIDS.intersection(t.word for c in clauses for t in c.tokens)) > 1:
            self.lack(f"Only one liquid can be planned for, not {' and '.join(sorted(liquids))}.")
        sized = [clause for clause in clauses if "size" in clause or "count" in clause]
        self.sizes_are_told = any("size" in clause for clause in clauses)
        self.vessels = {t.word.removesuffix("s") for clause in sized for t in clause.tokens}
        if len(units := {unit for clause in clauses for unit in clause.all("unit")}) > 1:
            self.contradict(f"The amounts are in {' and '.join(sorted(units))}. Use one unit.")


RULES = RuleSet()
RULES.phrases = {
    "topic": "[classic] [water] jug/jugs",
    "units": UNITS,
    "jug": f"[water] {'/'.join(_VESSELS.split())}",
    "jugs": f"[water] {'s/'.join(_VESSELS.split())}s",
    "liquid": f"[of liquid/{'/'.join(sorted(_LIQUIDS))}]",
    "size": "<number> [<units:unit>]",
    "sizes": listing("[a/an/one] <size>"),
    "plain": "{empty/unmarked/ungraduated [,]}",
    "holding": """of [size/sizes/capacity/capacities/volume/volumes] | [that/which] [can] hold~
        | with [a] capacity/capacities [of] | sized | [that/which] (has/have [a] capacity/capacities
        [of] | measure~)""",
    "sized": """[a/an/one] <plain> <measured:size> <plain> <jug> | [a/an/one] <plain> <jug>
        <holding> <size:size> | (one | another | the other/first/second/third) [<jug> | one]
        [<holding> | is] <size:size> | [a/an] <measured:size> one | <jug> <letter:name> (<holding>
        <size:size> | \\( <size:size> \\))""",
    "set": f"""{listing("<sized>")} | [<number:count> | <the>] <plain> <jugs> [,/:
    | \\(] [<holding>] <sizes:size> [\\)] [respectively]
    | <plain> <several:size> (<jugs> | <jug>)""",
    "several": "[a/an] <size> {, [a/an] <size>} [,] <and> [a/an] <size>",
    "which": """[the] (<size:jug> | <rank:jug> | first/second/third:jug) (<jug> | one)
        | the <rank:jug> | [<jug>] <letter:jug>""",
    "rank": "larger/largest/bigger/biggest/big/large | smaller/smallest/small/little",
    "measure": """measure~ [out/off]
        | get~/obtain~/make~/produce~/leave~/have/need/want/isolate~/collect~/fetch~/draw~
        | bring~ back | come up with | reach~ | (end [up] | finish | be left) with""",
    "any": "one/either/any [of the] (<jug> | <jugs>) | one of them | a [single] <jug>",
    "tap": """[access to] [a/an/the] ([water]
        (tap/faucet/well/fountain/river/pump/sink/lake/hose/stream/pond)
        | [unlimited/endless/infinite] [water] supply/source <liquid>
        | unlimited/endless/infinite water | plenty of water | [the] water [supply] is
        unlimited/plentiful | as much water as <we> need/want/like)""",
    "act": """fill [<it>] [up] [from/at <tap>] | empty [<it>] [out] | pour [water] [from] [<it>
        | one [<jug>]] [between (them | [the] <jugs>) | to/into (another | the other) [<jug>]]""",
    "to_fill": "to fill <it> [up] [from/with/at]",
    "it": "it/them | a/any/either/each <jug> | [the] <jugs>",
    "own": "there <be> | <we> (have [got] | own | <be> given) | all <we> have [got] is/are",
    "letter": _letter,
    "zh_jug": "[空] 水壶/水桶/杯子/容器/瓶子/水杯/壶/桶",
    "two_jugs": "[the] two [larger/largest/bigger/biggest/big/large] (<jugs> | ones)",
    "measured": "<number> <units:unit>",
}


@RULES.lead(
    "[<own> | given | solve the <topic> <game> with/for] [only/just] <set>",
    """[用/有/使用] [容量为/容量分别为] <size:size> {,/和/与 <size:size>} [的] [<number:count>
        个] <zh_jug>""",
    """[用/有/使用] {[一个] <size:size> [的] [<zh_jug>] (,
        | 和)} [一个] <size:size> [的] <zh_jug>""",
)
@RULES.rule(
    "[<own>] [only/just] <set> | <we> only have <set>",
    "[the/their] [<jug> | <jugs>] capacities/sizes/volumes [<be> | :] <sizes:size> [respectively]",
    "<the> [<number:count>] <jugs> (<be> | measure) <sizes:size> [respectively]",
    "they (hold | have capacities [of]) <sizes:size> [respectively]",
    """[<own>] (a/an <measured:size> <jug> [that/which is] full
        <liquid> | a full <measured:size> <jug>)""",
    cost=1.2,
)
@RULES.joint("(with/using/from/given) [only/just] <set>")
def has(state: JugsState, clause: Clause) -> None:
    sizes, names = clause.all("size"), clause.all("name")
    if names and len(names) != len(sizes):
        raise Unclear("Name every jug, or none.")
    for name, size in zip(names, sizes, strict=False):
        if name in state.names:
            raise Unclear('For what a jug has in it, say "starts with".')
        state.names[name] = size
    if state.sizes and clause.says("first"):
        raise Unclear('For what a jug has in it, say "starts with".')
    if sorted(sizes) == sorted(state.sizes) and len(sizes) > 1:
        return
    is_another = names or clause.says("another", "other", "second", "third")
    is_a_source = clause.says("from") and state.sizes
    if is_a_source or (set(sizes) & set(state.sizes) and not is_another):
        raise Unclear("Is that one more jug? List all the jugs in one sentence.")
    state.sizes += sizes
    if clause.says("full"):
        state.settle(state.start, sizes[0], None, "A jug's start")
    if clause.get("count", len(sizes)) != len(sizes):
        counts(state, clause)


@RULES.rule("[<own>] [only/just] <number:alike> <plain> <measured:size> <plain> <jugs>", cost=1.3)
def has_alike(state: JugsState, clause: Clause) -> None:
    if clause.get("alike") not in range(2, 10) or state.is_in_goal:
        raise Unclear("Give each jug's size.")
    state.sizes += [clause.get("size")] * clause.get("alike")


@RULES.rule(
    """split/divide/share (it | [the] [<measured:total>] [of] [water/milk/wine/oil/juice])
        [equally/evenly] (in/into (half | two [equal] (halves | [<measured:half>]
        parts/portions/amounts) [of <size:half>] [each] | <size:half> and <size:half>)
        | between/among <two_jugs> | equally/evenly)""",
    "<measure> <size:half> <liquid> in each of <two_jugs>",
)
def halves(state: JugsState, clause: Clause) -> None:
    is_even = "half" in clause or clause.says("half", "halves", "equal", "equally", "evenly")
    if not (is_even and ("half" in clause or clause.says("half", "two"))):
        raise Unclear('Into which parts? Say "in half", or what each jug should hold.')
    for total in (*clause.all("total"), *(2 * half for half in clause.all("half"))):
        if isinstance(total, int):
            state.settle(state.known, "total", total, "The amount to divide")
    state.wants()
    state.halves = True


@RULES.rule("[<own>] <number:count> <plain> <jugs>", cost=1.5)
def counts(state: JugsState, clause: Clause) -> None:
    state.settle(state.known, "count", clause.get("count"), "The number of jugs")


@RULES.rule(
    """[<we>] <measure> <size:amount> <liquid> [[left] in/into (<any>
        | <which>)] [with/using (them | these/the <jugs>)]""",
    "fill (<any> | <which>) with <size:amount> <liquid>",
    "(<any> | <which>) <should> (hold/contain/have | end up with) <size:amount> <liquid>",
    "[正好/恰好/准确] 量出/得到/取出/倒出/量取 [正好/恰好] <size:amount> [的] [水]",
    "target/goal [amount/volume] [is | : | =] <size:amount>",
    "(<we> want/need | get/put) <size:amount> <liquid> to (be | end up) in (<any> | <which>)",
)
def measures(state: JugsState, clause: Clause) -> None:
    if clause.says("have") and not (state.is_in_goal or clause.says("should", "must", "to")):
        raise Unclear('For the start say "holds", and for the goal "should hold".')
    vessels = {token.word for token in clause.tokens}.intersection(_VESSELS.split())
    if "jug" not in clause and vessels - state.vessels - {"can", "container", "vessel"}:
        raise Unclear("It may mean a vessel whose size is not given.")
    if Cue.TOTAL in clause.cues and "jug" not in clause:
        raise Unclear("Is that in one jug, or in all together? Say what each jug should hold.")
    state.wants()
    if "jug" in clause:
        state.settle(state.goal, clause.get("jug"), clause.get("amount"), "A jug's goal")
    else:
        state.settle(state.known, "target", clause.get("amount"), "The amount to measure")


@RULES.rule("<size:amount> <liquid> [in (<any> | <which>)]", cost=2.5)
def also_measures(state: JugsState, clause: Clause) -> None:
    if not state.is_in_goal:
        raise Unclear("It has no verb.")
    measures(state, clause)


@RULES.rule(
    "[with] <which> [<be> | starts [out]] (full <liquid> | empty:empty)",
    "<which> (holds/contains | starts with) <size:amount> <liquid>",
)
def starts(state: JugsState, clause: Clause) -> None:
    is_by_rank = isinstance(clause.get("jug"), str) and len(clause.get("jug")) > 1
    if is_by_rank and clause.says("holds") and not state.sizes_are_told:
        state.sizes.append(clause.get("amount"))  # "The small jug holds 3 litres."
        return
    may_be_the_end = state.is_in_goal or (state.is_goal_announced and "empty" in clause)
    if may_be_the_end and not clause.says("starts"):
        raise Unclear('For the goal say "should hold", and give the start first.')
    amount = 0 if "empty" in clause else clause.get("amount")
    if clause.says("holds") and amount in state.sizes:
        raise Unclear('Is that its size, or what is in it? Say "starts with".')
    state.settle(state.start, clause.get("jug"), amount, "A jug's start")


@RULES.rule(
    """(both/all [of] [the] [<jugs> | them] | [the] <jugs> | they) [<be> | start [out]]
        [both/all] full <liquid>""",
    cost=1.1,
)
@RULES.tail("<be> both/all full <liquid>")
def start_full(state: JugsState, clause: Clause) -> None:
    if state.is_in_goal or not state.sizes or (clause.says("both") and len(state.sizes) != 2):
        raise Unclear("It is not clear which jugs are full, or when.")
    for size in state.sizes:
        state.settle(state.start, size, None, "A jug's start")


@RULES.rule(
    """[there is] no (tap/faucet | [other] water source/supply | other water)
        | <we> have no tap/faucet"""
)
def has_no_tap(state: JugsState, _: Clause) -> None:
    state.can["can_fill"] = False


@RULES.rule(
    """no water <can> be spilled/wasted/discarded
        | <we> <cannot> (spill/waste/discard [any] water | pour [any] water away/out)"""
)
@RULES.tail(
    "without spilling/wasting/discarding [any] [water]",
    "without pouring/throwing ([any] [water] away | away [any] water)",
)
def spills_nothing(state: JugsState, _: Clause) -> None:
    state.can["can_empty"] = False


@RULES.rule(
    "[there is | <we> have [got] | <we> <be> [standing] at/by/near/beside] <tap> [<to_fill>]"
)
@RULES.tail("with/using <tap>")
def has_tap(state: JugsState, _: Clause) -> None:
    state.has_tap = True


@RULES.rule("<we> <can> <act> {, <act>} [,] and/or <act>")
def may(state: JugsState, clause: Clause) -> None:
    if not all(map(clause.says, ("fill", "empty", "pour"))):
        raise Unclear("It leaves open whether jugs may be filled, emptied and poured.")
    state.has_tap = True


@RULES.rule(
    """(both/all [<jugs>] | [the] [other] <jugs> | they | the others) (<be>
        | start/begin [out]) [both/all] empty/unmarked""",
    "<we> <can> (pour [any] water away/out | discard/dump/waste/spill water)",
    "[there is | <we> have] a drain | [solve] [the/a] <topic> <game>",
    """([the] <jugs> | they) have no marks/markings | neither [<jug>
        | of which/them] has [any] marks/markings [on it]""",
)
@RULES.tail("with no marks/markings | without [any] marks/markings | both empty")
def is_as_always(state: JugsState, clause: Clause) -> None:
    if state.is_in_goal and clause.says("empty") and not clause.says("start"):
        raise Unclear("Is that at the start, or in the end?")
    state.has_drain |= clause.says("can", "drain")
    state.are_all_empty |= clause.says("empty") and not clause.says("other", "others")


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
    [RULES],
    facts,
    sample="With jugs of 4 and 9 litres, measure 6 litres.",
    sure_signs="jug jugs buckets",
    signs=" ".join(["jug jugs bucket buckets pitcher measure", *UNITS.keys() - {"l"}]),
)
