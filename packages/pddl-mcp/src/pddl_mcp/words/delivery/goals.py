"""Where robots go and what they take there, in words."""

from pddl_mcp.words.delivery.state import DeliveryState
from pddl_mcp.words.grammar import Clause, Mention, Role, RuleSet, Unclear, When, plural
from pddl_mcp.words.scene.placements import goes_to, is_at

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


@RULES.rule("<does> deliver (<it:it> | <them:them> | <every>)", cost=1.3)
def delivers(state: DeliveryState, clause: Clause) -> None:
    state.actor(clause)
    state.wants()
    state.picked += state.subject(clause)


@RULES.rule("starting/beginning (from | <prep>) <thing:y>", role=Role.TAIL, cost=1.5)
def starting_from(state: DeliveryState, clause: Clause) -> None:
    robots = [name for name in state.symbols.nouns if state.is_a(name, "robot")]
    who = robots if len(robots) == 1 else state.travellers(clause)
    state.put_all(list(who), When.START, clause)


@RULES.rule(
    "([along/together] with | alongside) <things:x> | where <things:x> <state>",
    role=Role.TAIL,
    cost=1.6,
)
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


@RULES.rule("<things:x> [都/也] 在/位于/停在 <zh_place>", "<things:x> : <thing:y>")
def is_plainly_at(state: DeliveryState, clause: Clause) -> None:
    is_at(state, clause.adding("plain"))
