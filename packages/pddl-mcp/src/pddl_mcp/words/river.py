"""River crossings, in words."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

from pddl_mcp.words.grammar import Clause, Cue, Discourse, Reader, RuleSet, Scan, Unclear
from pddl_mcp.words.grammar.connectives import as_always
from pddl_mcp.words.grammar.discourse import require_a_limit
from pddl_mcp.words.grammar.lexicon import COLOURS, plural, words
from pddl_mcp.words.grammar.phrases import is_open, listing

_ROWERS = words(
    """farmer man woman ferryman boatman shepherd traveller traveler peasant person merchant rower
    girl boy sailor keeper zookeeper gardener trader fisherman captain owner herder hunter
    lady child kid villager rancher explorer boatwoman shepherdess ranger monk"""
)
_NOT_CARGO = _ROWERS | words(
    """boat raft canoe ferry rowboat river bank shore stream lake item items thing things passenger
    passengers animals cargo goods belongings possessions people eat eats eaten left right cross
    son daughter wife husband friend brother sister children
    take carry bring move puzzle problem riddle classic crossing river-crossing solve plan"""
)
FOOD = words(
    """cabbage cabbages beans oats grain grains corn wheat rice hay grass lettuce cheese bread
    carrot carrots apples grapes nuts peas seeds bananas potatoes vegetables supplies groceries"""
)
_CHINESE = {
    "狼": "wolf", "山羊": "goat", "羊": "goat", "白菜": "cabbage",
    "卷心菜": "cabbage", "菜": "cabbage",
    "狐狸": "fox", "鸡": "chicken", "鹅": "goose", "米": "rice", "玉米": "corn", "谷物": "grain",
    "狗": "dog", "猫": "cat", "鱼": "fish", "老鼠": "mouse", "兔子": "rabbit", "胡萝卜": "carrot",
}  # fmt: skip
_CLASSICS = [
    (words("wolf"), words("goat sheep lamb"), words("cabbage cabbages")),
    (words("fox"), words("goose chicken hen duck"), words("beans grain corn wheat")),
]


def _cargo(scan: Scan, at: int) -> Iterator[tuple[int, str]]:
    word, after = scan.words[at : at + 2]
    packed = (b for a, b in pairwise(scan.words) if a == "of")
    # "A bag of nails" and "beans" are one item, but "goats" are some number of them.
    is_many = word.endswith("s") and not word.endswith(("ss", "us")) and word not in FOOD
    if is_open(word) and word not in _NOT_CARGO and not (is_many and word not in packed):
        yield at + 1, word
        if word in COLOURS and is_open(after) and after not in _NOT_CARGO:
            yield at + 2, f"{word}-{after}"
    for size in (3, 2, 1):
        if scan.words[at + size - 1] and (name := "".join(scan.words[at : at + size])) in _CHINESE:
            yield at + size, _CHINESE[name]


class RiverState(Discourse):
    def __init__(self) -> None:
        super().__init__()
        self.items: dict[str, None] = {}
        self.conflicts: dict[frozenset[str], tuple[str, str]] = {}
        self.known: dict[str, Any] = {}
        self.crosses = self.is_classic = self.is_peaceful = False
        self.relation = ""
        self.sent: set[str] = set()
        self.placed: set[str] = set()
        self.lists_the_rower = self.is_named = self.counts_animals = False

    def survey(self, clauses: list[Clause]) -> None:
        rowers = {token.word for c in clauses if c.rule for token in c.tokens} & _ROWERS
        if len(rowers - {"man", "woman", "person"}) > 1 or {"man", "woman"} <= rowers:
            self.lack(f"Only one may row, but these are named: {', '.join(sorted(rowers))}.")

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self.relation = ""


RULES = RuleSet()
RULES.phrases = {
    "arrives": "comes/come/came to | arrives/arrived at | reaches/reached",
    "fit": "(fit/fits | <can> fit/go/cross/travel/ride/come) [in/on <boat>]",
    "topic": "[classic] (river-crossing | river crossing)",
    "cargo": _cargo,
    "item": """[<det> | some | one] [hungry/pet/big/large/small/little]
    [(bag/sack/box/basket/head/bundle/bale/bushel/piece/block
    | wheel/bunch/crate/bowl/pile/jar/pot/loaf/load/bucket/slice/cage/barrel) of] <cargo>
    | 一 只/头/匹/棵/颗/条/袋/个/筐/捆 <cargo>""",
    "items": f"{listing('<item>')} | <item> <item> <and> <item>",
    "rower": f"""[<det>] [old] {"/".join(sorted(_ROWERS))}
    | he/she/him/her/me/us | <we> | [一 个/位/名] 农夫/农民 | 他/人""",
    "self": "<rower> [himself/herself] | himself/herself/myself/yourself | the driver",
    "boat": """[<det>] [only] {small/little/tiny/old/wooden} [rowing]
        boat/raft/canoe/ferry/rowboat/dinghy/kayak/skiff""",
    "river": "[<det>] [wide/deep] river/stream/lake/water/canal",
    "side": "left/right/north/south/east/west/near/far/northern/southern/eastern/western",
    "bank": "bank/side/shore/riverbank [of <river>]",
    "beyond": "[over] to/on/onto (the other/opposite <bank> | the <side:to> (<bank> | one))",
    "yonder": "the (other/opposite <bank> | <side:to> <bank>)",
    "hither": "one/the <bank> | the <side:from> [<bank>]",
    "across": """(across/over [<river>] [from <hither>] [<beyond>] | [from <hither>] (<beyond>
        | to the other)) [by/in/using/with <boat>] [intact/unharmed]""",
    "take": "take~/carry~/bring~/get~/move~/transport~/ferry~/row~/transfer~",
    "unit": """[other/more/additional/extra]
        (item/items/thing/things/object/objects/animal/animals/load/companion/companions
        | piece/pieces of cargo | possession/possessions/purchase/purchases | of (them | these/those
        | the others | [<the>] (<number> [items/things/animals]
        | items/things/animals/purchases/possessions/belongings)))""",
    "amount": """all <number:n> [<unit>] | [<at_most>] <number:n> [<unit> | other/more/extra/others
        | [other/more] passenger/passengers] [<at_a_time>] [at most]""",
    "cargo_amount": "[<at_most>] <number:n> <unit> [<at_a_time>] [at most]",
    "lot": """everything/everyone/everybody/them [all] | both [of them] | all [of them | [of]
        [<the>] [<number>] [items/things/animals]] | <the> [<number>]
        items/things/animals/belongings/purchases/possessions/goods""",
    "holds": """[<can>] [only] (carry~/hold~/fit~/take~/transport~/accommodate~/seat~/support~
        | has/have [only] [enough] room/space for) | <be> [only/just] big/large enough (for | to
        carry/hold) | <be> [only] (able to carry/hold | limited to) | ['s] capacity (is | of | :
        | =) | has a capacity of | <be> so small that it [can] [only] hold~/carry~""",
    "eats": """[will/would/could/might/may]
        (eat~/attack~/kill~/chase~/devour~/bite~/harm~/destroy~/hunt~/hurt~/bother~ | fight~ [with]
        | prey~ on)""",
    "alone": "<lonely> [<lonely>]",
    "away": """if/when/whenever (<rower> ((<be> | was/were) (absent/away/gone | not
        [there/present/around/watching/looking/nearby | with them | there to stop it/them] | on the
        other/opposite/far <bank>) | leaves/left [them <alone>] | turns/turned his/her back | goes
        away | does not watch [them]) | [they are/were] ([left] <alone> | left) [on a/the/one/either
        [same] <bank>] [without <rower>] | (nobody | no one) is watching/there/around) | without
        <rower> [present/around/there/watching] | [left] <alone> [on a/the/one/either [same] <bank>]
        | on a/the/one/either [same] <bank> without <rower> | without [his/her] supervision | given
        the chance | in (<the> | <rower> 's) absence | unless/except [when/if] <rower> <be>
        (there/present/around/watching/nearby | with them) [to watch/stop/supervise/guard [them/it]]
        | if/when [left] <alone> with it/them""",
    "couple": "<item:a> and/with/- <item:b>",
    "couples": "<couple> {,/; <couple>} [[,/;] and/or <couple>]",
    "zh_away": """[如果/若/当] (<rower> (不在 [场/旁边] | 离开) | (没人/无人/没有人
    | 没有 <rower>) [看管/看着/在场/看守]) [时/的时候/的话]""",
    "zh_across": "过河 | [运/带/送] 到 [河] [的] 对岸 | 渡河 | 运过河/带过河/送过河",
    "lonely": "alone/together/unattended/unsupervised/unguarded/unwatched",
    "with_boat": "in/by/using <boat>",
    "which": "which/that",
    "either": "[either] <item> {, <item>} [[,] or/nor [with] <item>]",
}


@RULES.rule(
    "[<rower>] [<should>] <take> (<items:x> | <lot>) <across>",
    """[<rower>] [<should>] <take> <number:count> <unit> [<across>] [,/:/-] <items:x> [,/-]
        [<across>]""",
    "[<rower>] [<should>] <take> <self> (, | and) <items:x> <across>",
    """[<rower>] [<should>] (cross~ [<river>] | get across [<river>]) [<with_boat>]
        [with/carrying (<items:x> | <lot>)] [<with_boat>]""",
    """<rower> [,] [travelling/traveling] with <items:x> [,] [<should>]
        ((cross~ | get across) [<river>] | get/go <across>)""",
    """([<rower> ,/and] <items:x> | <lot> | they [all]) [<should>] [all] (cross [<river>]
        | (get/go | end up | be [<take>]) <across> | reach <yonder>)""",
    "[<rower>] want/wants/need/needs (<items:x> | <lot>) <across>",
    "<rower> has/have <items:x> [,] (to | that <rower> <should>) <take> <across>",
    "[<rower>] [<should>] (get/go <beyond> | reach <yonder>) [with <lot>]",
    "there is <river> to cross | <rower> has/have <river> to cross",
    """[<rower>] [需要/要/想/必须/想要] (带着/带/把/将) (<items:x>
        | 它们/所有东西) [需要/要/想] [都/全部/一起] <zh_across>""",
    "[<rower>] [才能] [需要/要/想] [全部/都] <zh_across>",
)
def crosses(state: RiverState, clause: Clause) -> None:
    state.crosses = True
    if clause.says("河", "岸") and clause.says("狼") and clause.says("羊"):
        state.is_classic = True
    if set() < set(clause.all("x")) < state.sent:
        raise Unclear("It may be a rule for the way across, which cannot be planned for.")
    state.sent.update(clause.all("x"))
    has(state, clause)


@RULES.rule(
    """[<rower>] (has/have/owns/own/bought/buys/purchased | have got
        | <be> (travelling/traveling/walking/returning [home] with | carrying | accompanied by))
        [<number:count> <unit> [with him/her/me] [:/,/-]] <items:x> [with him/her/me]
        [on/at <hither>]""",
    "(with <self> are | <topic> [<game>] :) [<rower> ,] <items:x>",
    "(there <be> | on <hither> [,] [there] <be>) <rower> (,/and/with) <items:x> [on/at <hither>]",
    """(<rower> (,/and/with) <items:x> | <items:x> | <lot> | they [all]) (<be>
        | start~/stand~) [all] on/at (<hither> | <river>)""",
    """<rower> (<arrives> | <be> [standing] at/on/by | stands on/at) (<river> | <hither> | a <bank>)
        [together/along] with <items:x>""",
    "[<the>] (items/things/animals/cargo/passengers) (<be> | :) <items:x>",
    "(<we> <be> | there is) <rower> with <items:x> | <rower> (,/and) <items:x> <be> at/by <river>",
    "[<rower>] 带着/有/带了/带 <items:x> [来到/到了/站在/在 河边/河岸]",
)
def has(state: RiverState, clause: Clause) -> None:
    listed = clause.all("x")
    if len(set(listed)) < len(listed):
        raise Unclear("Give each item a name of its own.")
    state.lists_the_rower |= bool(listed) and any(
        a.word in _ROWERS and b.word in (",", "and") for a, b in pairwise(clause.tokens)
    )
    if "from" in clause and listed:
        state.placed.update(listed)
    state.items |= dict.fromkeys(listed)
    for label in ("from", "to", "count"):
        for value in clause.all(label):
            state.settle(state.known, label, value, "The count" if label == "count" else "A bank")


@RULES.rule(
    "(<boat> | it) <holds> [only/just] <self> (and/plus/with | along with) <amount>",
    """[<boat> | it] <holds> <amount> (besides/plus/and/with | in addition to | along with
        | apart/aside from | other than | as well as) <self> [<at_a_time>]""",
    "there is [only] [enough] room/space [in/on <boat>] for [only] <self> and/plus <amount>",
    "there is [only] [enough] room/space [in/on <boat>] for <cargo_amount> [besides <self>]",
    "[<boat>] capacity [is | : | =] <cargo_amount>",
    "(<boat> | it) <holds> <cargo_amount>",
    "besides <self> [,] <boat> <holds> <amount>",
    """(<boat> | it) <holds> [<at_most>] <number:n> [,] (including/counting:rower <self>
        | <self> included:rower)""",
    """[<at_a_time> [,]] [<rower>] (<can> | <be> only able/allowed to) [only] (<take> | fit)
        [along] <amount> [along] [with him/her/me/you/us] [across/over [<river>]] [in/on <boat>]
        [with him/her/me/you/us] [<at_a_time>]""",
    "[only] <cargo_amount> <fit> [[along] with <self>] [<at_a_time>]",
    "<amount> <fit> [along] with <self> [<at_a_time>]",
    "<amount> <can> (accompany <self> | be <take> [across]) [in/on <boat>] [<at_a_time>]",
    """[他的/这条] [小] [船/船上] [<rower>] [每次/一次] [除了 <rower> [外/之外] [,]] [最多]
        [只] [能/可以] (带/载/装/运/容纳) [<rower> 和] <number:n> (样/个/件/种/只)
        [东西/物品/货物]""",
)
@RULES.tail(
    """[[,] <which> | but/and it] <holds> ([only/just] <self> and/plus <amount>
        | <cargo_amount> [(besides/plus | in addition to) <self>])""",
    "[that is] [only/just] big/large enough for <self> and/plus <amount>",
    "with room/space for ([only] <self> and/plus <amount> | <cargo_amount>)",
    "[taking/carrying] [<at_most>] <number:n> [<unit>] <at_a_time>",
    cost=1.5,
)
def capacity(state: RiverState, clause: Clause) -> None:
    is_apart = clause.says(*_ROWERS, "he", "she", "him", "her", "himself", "herself")
    require_a_limit(clause)
    may_count_all = state.lists_the_rower or Cue.TOTAL in clause.cues
    if may_count_all and clause.says("them", "things") and not is_apart:
        raise Unclear("Does that count the one who rows?")
    room = clause.get("n") - ("rower" in clause)
    state.settle(state.known, "capacity", room, "The boat's capacity")
    state.counts_animals |= clause.says("animal", "animals")
    state.assume(f"The boat takes {room} besides the one who rows.")


@RULES.rule("(<boat> | it) <holds> [<at_most>] <number> | <boat> for <number>", cost=3)
def holds_so_many(state: RiverState, _: Clause) -> None:
    raise Unclear('Does that count the one who rows? Say "the rower and one item".')


@RULES.rule(
    "<item:a> [, <away> ,] <eats> <items:b> [[,] <away>]",
    """<items:a> <cannot> [safely] (be [left/trusted] | stay/remain) [<alone>] with
        <either:b> [<away>]""",
    "<item:a> and <item:b> (do not get along | <be> enemies) | <item:a> conflicts with <either:b>",
    "<item:b> (<be> | will/would be | gets) eaten by <item:a> [<away>]",
    """([<rower>] <cannot> | never | do not) leave <item:a> [<alone>] (and/with)
        <either:b> [<alone>] [<away>]""",
    "<item:a> and <item:b> (<cannot> (be [left] | stay/remain) <alone> | [will] fight) [<away>]",
    "<item:a> [就] [会/要] 吃/吃掉/咬 <items:b>",
    "<item:a> <and> <item:b> [也] 不能 [单独] 在一起/留在一起/相处/留下/放在一起/待在一起",
)
def conflict(state: RiverState, clause: Clause) -> None:
    if clause.says("be", "stay", "remain") and not clause.says(
        "left", "alone", "unattended", "unsupervised", "without", "eaten", "unless"
    ):
        state.assume("What may not be together may be, while the one who rows is there.")
    state.relation = "conflict"
    for pair in product(clause.all("a"), clause.all("b")):
        state.conflicts.setdefault(frozenset(pair), pair)


@RULES.tail(
    "[or/nor] <item:a> [<alone>] with <item:b> [<alone>] [<away>]",
    "(neither/nor must/should | likewise) <item:a> and <item:b>",
    "[,] or <item:a> <eats> <item:b> [<away>]",
    "(so will/would | the same goes for) <item:a> and <item:b>",
    "(or/nor [can/may] | neither can/may) <item:a> [be left] [<alone>] and/with <item:b> [<alone>]",
    "<item:a> [,] the <cargo:b>",
    cost=2.5,
)
def verb_left_out(state: RiverState, clause: Clause) -> None:
    if state.relation != "conflict":
        raise Unclear("It has no verb.")
    conflict(state, clause)


@RULES.rule(
    "[<the>] (conflicts | (unsafe/forbidden/dangerous/bad/conflicting) pairs) (<be> | :) <couples>",
    "<rower> <cannot> leave <couples> <alone>",
)
def lists_conflicts(state: RiverState, clause: Clause) -> None:
    state.relation = "conflict"
    for pair in zip(clause.all("a"), clause.all("b"), strict=True):
        state.conflicts.setdefault(frozenset(pair), pair)


@RULES.rule(
    """nothing/none [of them] <eats> (anything/another [else] | each other | the others)
        | (they | the animals/items) do not (<eats> | conflict with) (each other | one another)
        | they all get along | none of them conflict/fight | anything <can> be left together
        | there <be> no conflicts"""
)
def is_peaceful(state: RiverState, _: Clause) -> None:
    state.is_peaceful = True


@RULES.rule(
    "[solve] [the] [classic] [farmer [,]] <items:x> [<topic>] <game>",
    "[solve] [the] [classic] <topic> <game> (with/for/of | :) [<rower> ,] <items:x>",
    "[解决/求解] [经典] [的] 农夫 [,] [带] [<items:x> | 狼羊白菜/狼羊菜] 过河 [的] 问题",
)
def names_the_puzzle(state: RiverState, clause: Clause) -> None:
    state.crosses = state.is_classic = state.is_named = True
    has(state, clause)


@RULES.rule(
    """if/when <item:a> (and <item:b> are [left] <alone>
        | is [left] <alone> with <item:b>) [,] (<item:c> | it) <eats> (<item:c> | it)"""
)
def conflict_if_left(state: RiverState, clause: Clause) -> None:
    if not set(clause.all("c")) <= {clause.get("a"), clause.get("b")}:
        raise Unclear("The two that are left together are not the two in conflict.")
    conflict(state, clause)


@RULES.lead("<away> | <zh_away> | 否则")
@RULES.tail(
    """without (anything/anyone/anybody | any of them | any item/animal) being/getting
        eaten/harmed/hurt | with nothing [being/getting] eaten | without losing anything/any""",
    "so [that] nothing is/gets eaten/harmed | (in/using/with) <boat>",
)
@RULES.rule(
    "<boat> (<should> | can only) be driven/rowed/steered/operated/piloted by <rower>",
    """only <rower> <can> row/drive/steer/operate [<boat>] | <rower> (<should> row/drive
        | rows) [<boat>]""",
    "<boat> <cannot> cross/move (empty | without <rower>) | <rower> <should> [always] be in <boat>",
    "(<rower> has/have | there is) [only] <boat> | nothing (may/should/must be | gets) eaten",
    """how (<can> | does/should/did) <rower> (do it/this | manage [it])
        | [<find>] <plan> across/over""",
    """船 必须/只能 由 <rower> 驾驶/划 | 只有 <rower> 会/能 划船
        | [河边] 有 一 条/艘 [小] 船 | 有 <rower>""",
    "[<rower>] <arrives> <river>",
    "<boat> is small/tiny | [<rower> has/have | there is] <boat> | [<rower>] finds/found <boat>",
)
def is_as_always(state: RiverState, clause: Clause) -> None:
    if state.relation and clause.first == "in":
        raise Unclear("Only what may not be left on a bank can be planned for.")


RULES.lead(
    """how (<can> | does/should/do/did/will) (<rower> | they) | can <rower> | help <rower> [to]
        | <rower> <should>""",
    "<rower> knows/knew/realises/realizes/fears [that]",
    "<boat> is so small that | (is there a way | is it possible | <plan>) for <rower> to",
)(as_always)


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
    return next((x for x in state.items if name in (x, plural(x)) or plural(name) == x), name)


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
                a, b, c = chain
                state.assume(f"As in the classic puzzle, the {a} eats the {b}, which eats the {c}.")
            if "capacity" not in state.known:
                state.known["capacity"] = 1
                state.assume("As in the classic puzzle, the boat takes one item.")


READER = Reader(
    RiverState,
    [RULES],
    facts,
    sample=(
        "Get a cat and a mouse over the river. The boat holds the rower and one item. "
        "The cat eats the mouse."
    ),
    sure_signs="river 河",
    signs="river boat raft canoe rowboat ferry stream farmer wolf goat cabbage 河 农 狼 羊 船",
)
