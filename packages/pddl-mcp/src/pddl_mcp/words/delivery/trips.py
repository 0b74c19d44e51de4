"""Where robots go, what they take there and how much they can carry, in words."""

from pddl_mcp.words.delivery.state import DeliveryState
from pddl_mcp.words.grammar import Clause, Mention, RuleSet, Unclear, When, plural
from pddl_mcp.words.grammar.discourse import require_a_limit
from pddl_mcp.words.scene.placements import goes_to, is_at
from pddl_mcp.words.scene.state import Every

_MOST_UNNAMED = 50
RULES = RuleSet()
RULES.phrases = {
    "does": """[<actor> [<should>] | have/let/make <actor> | tell/ask/get/use/need/want <actor>
        to | <actor> to | [how] can/could/does/should <actor>]""",
    "goods": "<things:x> | <it:it> | <them:them> | <so_many> | <every> [[,] <except> <things:but>]",
    "grab": "pick~ up | grab~/collect~/fetch~/get~/take~/retrieve~/load~",
    "go": "go~/move~/travel~/head~/drive~/walk~/navigate~/proceed~/get~/fly~/come~",
    "zh_send": "移动/运送/配送/搬运/派送/送/搬/运/移/走/带/拿/前往/去",
    "zh_to": "[<zh_send>] 到/至/往/给 | 去/前往",
    "zh_place": "<thing:y> [里/内/中/处/那里]",
    "with_robot": "with/using <actor>",
    "carry": "carry~/hold~/transport~/take~/lift~/handle~/move~/fit~ | pick~ up",
    "load": "<kind:load> | thing/things | of them",
    "carriers": "<things:x> | <it:it> | <them:them> | <every> | <each:each> [one] | <we>",
    "hands": "gripper/grippers/hand/hands/arm/arms",
    "two_hands": "a left [<hands>] and a right <hands>",
}


@RULES.rule(
    "<does> (<send> | fetch) <goods> [from <thing:from>] [back] <to> <where> [<with_robot>]",
    """<does> <send> <goods> [,] [\\(] [<which> <be>] [<posture>] <prep> <thing:from>
        [\\)] [,] <to> <where>""",
    """<does> (drive/navigate/guide/steer/direct/fly/lead/walk/run/roll/pilot
        | <send>) <thing:x> [from <thing:from>] to <thing:y>""",
    "<does> (<put> | deliver/unload) <goods> [off/down] <prep> <where>",
    "<does> <send> <goods> to <thing:y> from <thing:from> [<with_robot>]",
    "[<actor> [需要/要/必须]] 把/将 <goods> [都] [从 <thing:from>] <zh_to> <zh_place>",
    """[让/用] <actor> [需要/要] 从 <thing:from> (把/将 | <zh_send>
        | 取) <goods> <zh_to> <zh_place>""",
    "让/用 <actor> 把/将 <goods> [从 <thing:from>] <zh_to> <zh_place>",
    "[让] [<zh_send>] <goods> [需要/要/必须] [从 <thing:from> [出发 [,]]] <zh_to> <zh_place>",
    "从 <thing:from> (把/将 | <zh_send>) <goods> <zh_to> <zh_place>",
    cost=0.95,
)
def carries(state: DeliveryState, clause: Clause) -> None:
    state.actor(clause)
    state.names(clause, "from")  # so that numbered symbols follow the text's order
    goes_to(state, clause)
    if clause.says("with", "using"):
        state.latest = list(state.names(clause, "actor"))


@RULES.rule("<number:count> <plural:kind> [<state>] <prep> <thing:y>", cost=0.9)
@RULES.rule("<does> <send> <number:count> <plural:kind> from <thing:from> <to> <thing:y>", cost=0.9)
def unnamed_things(state: DeliveryState, clause: Clause) -> None:
    noun, number = clause.get("kind"), clause.get("count")
    if state.called(noun) or not 0 < number <= _MOST_UNNAMED:
        raise Unclear(f"It does not say which {plural(noun)}.")
    state.actor(clause)
    if "from" in clause:
        state.wants()
    names = [state.symbols.name(Mention(noun, str(n + 1))) for n in range(number)]
    state.named |= dict.fromkeys(names)
    state.remember(list(names))
    state.put_all(list(names), state.when(clause), clause)


@RULES.rule(
    "<does> (<grab> <goods> | pick <goods> up) [(from | <prep>) <thing:from> | there]",
    "<does> <go> to <thing:from> [,] (and/to | ,) (<grab> <goods> | pick <goods> up) [there]",
    cost=1.1,
)
@RULES.rule("<does> deliver (<it:it> | <them:them> | <every>)", cost=1.3)
def picks_up(state: DeliveryState, clause: Clause) -> None:
    state.actor(clause)
    state.wants()
    things = state.subject(clause)
    state.picked += things
    state.declare((thing for thing in things if isinstance(thing, str)), "item")
    for place in state.places(clause, "from"):
        for thing in things:
            state.put(thing, place, When.START, clause)


@RULES.rule(
    """<does> (<go> [from <thing:from>] [back/over] to/into | reach | return~ [back] to
        | end up in/at | finish in/at) <thing:y>""",
    "<does> <go> to <thing:y> from <thing:from>",
    "<does> make its way [from <thing:from>] to <thing:y>",
    "目标位置/目的地/终点 是/为 <zh_place>",
    "[它] [需要/要/想] ([从 <thing:from> [出发]] <zh_to> | 回到/返回/到达) <zh_place>",
    "<plan> [for <actor>] from <thing:from> to <thing:y>",
    cost=1.1,
)
def travels(state: DeliveryState, clause: Clause) -> None:
    state.wants()
    who = state.actor(clause, is_bound=False) or state.travellers(clause)
    state.put_all(who, When.GOAL, clause)


@RULES.rule(
    """<does> (return | come/go back) [to (where it started/began
        | its starting point/place/position/room/location | the start)]"""
)
def returns(state: DeliveryState, clause: Clause) -> None:
    if not state.deliveries:
        raise Unclear("A round trip needs a delivery: only the end of a route can be planned for.")
    state.returns += state.actor(clause) or state.travellers(clause)


@RULES.tail("starting/beginning (from | <prep>) <thing:y>", cost=1.5)
def starting_from(state: DeliveryState, clause: Clause) -> None:
    robots = [name for name in state.symbols.nouns if state.is_a(name, "robot")]
    who = robots if len(robots) == 1 else state.travellers(clause)
    state.put_all(list(who), When.START, clause)


@RULES.tail("([along/together] with | alongside) <things:x> | where <things:x> <state>", cost=1.6)
def are_there_too(state: DeliveryState, clause: Clause) -> None:
    if not state.placements or state.placements[-1].when is not When.START:
        raise Unclear("It is not clear where these are.")
    place, things = state.placements[-1].where, state.names(clause, "x")
    if not all(state.is_a(thing, "item") or state.is_a(thing, "robot") for thing in things):
        raise Unclear("It is not clear what these are.")
    is_driven = any(not m.label and state.nouns.kind_of(m.noun) == "robot" for m in clause.all("x"))
    if is_driven and state.is_a(state.placements[-1].thing, "robot"):
        raise Unclear("Is that a second robot, or what the first one drives?")
    state.assume("An item said to be with a robot starts beside it, not held.")
    for thing in things:
        state.put(thing, place, When.START, clause)
    if items := [thing for thing in things if state.is_a(thing, "item")]:
        state.last_items = list(items)
        state.several = list(items) if len(items) > 1 else state.several


RULES.rule("<things:x> [都/也] 在/位于/停在:plain <zh_place>", "<things:x> ::plain <thing:y>")(
    is_at
)


@RULES.rule(
    "<actor> (<be> holding/carrying | holds | <starts> holding/with | has) <things:x>",
    "<things:x> <be> held/carried by <actor>",
    "<actor> <be> holding/carrying <things:x> in/at <thing:base>",
)
@RULES.tail("[<be>] holding/carrying <things:x>", cost=2)
def holds(state: DeliveryState, clause: Clause) -> None:
    if clause.says("has") and any(state.is_a(n, "place") for n in state.names(clause, "actor")):
        holders: list[str | Every] = list(state.names(clause, "actor"))
    else:
        holders = list(state.names(clause, "actor")) or state.travellers(clause)
        state.declare((name for name in holders if isinstance(name, str)), "robot")
    when = state.when(clause.adding("plain") if "actor" in clause else clause)
    for base in state.places(clause, "base"):
        state.put(holders[0], base, when, clause)
    items = state.names(clause, "x")
    state.declare(items, "item")
    state.owned += items * clause.says("has") * state.is_a(holders[0], "robot")
    state.remember(list(items))
    for item in items:
        state.put(item, str(holders[0]), when, clause)


@RULES.rule(
    """[<carriers>] (<can> [only] <carry> | carries/holds [only]) [<at_most>] <number:n>
        [<load>] [<at_a_time>] [each]""",
    "[<carriers>] <can> <carry> both [<load>] <at_a_time>",
    "[<carriers>] <cannot> <carry> more than <number:n> [<load>] [<at_a_time>]",
    """[<carriers>] (has/have a [carrying] capacity of | has/have capacity
        | has/have room for) [<at_most>] <number:n> [<load>]""",
    "(<thing:x> 's | its/the) [carrying] capacity is <number:n> [<load>]",
    "[<carriers>] has/have [only] (<number:n> <hands> | <two_hands:two>)",
    """[<carriers>] [一次/每次] [最多] [只] [能/可以] 携带/搬运/运送/拿/带/搬/运/装
        <number:n> 个/件 [包裹/货物/箱子/物品]""",
    cost=1.05,
)
@RULES.tail(
    "(<which> <can> [only] <carry> | carrying) [<at_most>] <number:n> [<load>] [<at_a_time>]",
    """[each] with (a [carrying] capacity [of] <number:n> [<load>] | <number:n> <hands>
        | <two_hands:two>)""",
    "[only] <number:n> [<load>] <at_a_time>",
    cost=1.3,
)
def capacity(state: DeliveryState, clause: Clause) -> None:
    require_a_limit(clause)
    if any(state.nouns.kind.get(noun, "item") != "item" for noun in clause.all("load")):
        raise Unclear("Only a number of items carried can be planned for.")
    carriers: list[str | Every] = list(state.names(clause, "x"))
    if not carriers:
        is_general = "every" in clause or "each" in clause
        robots = [each for each in state.subjects if state.is_a(each, "robot")]
        about = state.latest if clause.says("which", "that") else state.subjects
        may_be_a_place = clause.says("hold", "holds", "fit", "take", "room", "capacity")
        if may_be_a_place and not is_general and not all(state.is_a(x, "robot") for x in about):
            raise Unclear("Name the robot: a place has no capacity.")
        if not (is_general or robots) and len(state.members(Every("robot"))) > 1:
            raise Unclear("It does not say which robot.")
        carriers = [Every("robot")] if is_general or not robots else robots
    state.declare((each for each in carriers if isinstance(each, str)), "robot")
    state.subjects = carriers
    state.loads += clause.all("load")
    for carrier in carriers:
        state.settle(state.capacity, carrier, clause.get("n", 2), "The capacity")


@RULES.rule(
    "[all/both] [<the>] [robots/robot ['s] | <thing> 's] <hands> <be> [all/both] free/empty",
    """[<carriers>] (<be> empty-handed/empty | <starts> empty-handed/empty
        | <be> holding/carrying nothing)""",
    "each/every <hands> (<can> hold/carry | holds) [only] one <load> [<at_a_time>]",
)
def is_unladen(state: DeliveryState, clause: Clause) -> None:
    state.loads += ["hands"] * clause.says("each", "every") * clause.says("one")
