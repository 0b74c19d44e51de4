"""Rules for things that are somewhere and should end somewhere: blocks, parcels, trucks."""

from dataclasses import replace

from pddl_mcp.words.grammar import Clause, RuleSet, Unclear, When, plural, words
from pddl_mcp.words.grammar.connectives import goal_is_that, so
from pddl_mcp.words.scene.state import Every, Scene

_PAST = words(
    """moved delivered carried brought transported transferred relocated sent shipped travelled
    traveled headed walked navigated reached placed positioned dropped hauled shifted"""
)
RULES = RuleSet()
RULES.phrases = {
    "posture": """placed/located/situated/stationed/positioned/parked/sitting/resting/stacked
        | standing/lying/perched/found/waiting/stored/kept/set/put/based/arranged/present/laid
        | piled/settled/docked/balanced/mounted/seated/sat/laying/residing/nestled/left/back
        | idle/housed/deposited | on standby/hand""",
    "rests": "sit/sits/rest/rests/stand/stands/lie/lies/reside/resides/wait/waits",
    "starts": "start/starts/begin/begins/starting/beginning [out/off]",
    "ends": "end~/wind~ up | end~/finish~/settle~/land~/appear~/arrive~/belong~ | finds itself",
    "stays": "remain~/stay~ [put] | continue~ to (be | <rests>)",
    "is": "<be> | <rests> | can be found",
    "state": """[<each>] (<is:plain> [<each> | still] [<posture>] | <posture> | being [<posture>]
        | <has_been:plain> <posture> | <starts:start> [<posture>] | [<should> | to] [<each>] [still]
        (<ends:goal> | <stays:goal>) [<posture>] | <shall:goal> [<each>] (be [<each>] [<posture>]
        | <rests>)) [alone]""",
    "shall": "<should> [still] | to | (<be> | <should> be) moved/placed/positioned/arranged to",
    "send": """move~/bring~/take~/carry~/deliver~/transport~/transfer~/relocate~/send~/ship~
        | get~/haul~/shift~/convey~/route~/reposition~/dispatch~/redirect~/direct~/forward~""",
    "goes": "<send> | go~/travel~/head~/drive~/fly~/walk~/navigate~/proceed~/come~ | destined",
    "to": "[over/back] to/into/onto",
    "sent": """[<should> | to] [<each>] ([<be> | be | <has_been>] [<each>] <goes> [from
        <thing:from>] <to> | have (reached | arrived at/in) | <be> addressed to | reach~ | make~ (it
        | its/their way) to | find~ its/their way to | (be | <be>) (delivered | dropped off) at/in)
        | <be> [<each>] bound/destined/meant/intended/headed/designated/earmarked/slated/scheduled
        for | <be> needed/required/wanted/expected at/in""",
    "put": "put~/place~/set~/position~/leave~/drop~ [off/down]",
    "where": "<thing:y> | <roster:y> <respectively:respectively>",
    "rearrange": """<send> | rearrange~/reorganize~/reorganise~/reconfigure~/arrange~/restack~
        | tidy~/shuffle~/manipulate~/adjust~
        | stack~/redistribute~/distribute~/organize~/reposition~/reorder~/maneuver~/manage~""",
    "destination": """[<det>] {[,] <bland> | <later> | correct/proper/right/assigned/stacked}
        (destination/destinations/targets/locations/positions/places/rooms/spots | <layout>)""",
    "has_been": "has/have [<each>] been",
    "exchange": "swap/exchange/switch/trade/interchange",
    "there": "there | at/in (the same | that [same]) place/location/position/spot/room/site",
}


@RULES.rule(
    "<subject> [[,] <which:relative>] <state> <prep> <where>",
    "<subject> [<each> | still | alone] <prep> <where>",
    "<prep> <thing:y> [,] ([there] <is:plain> | [there] <shall:goal> be | <stays:goal>) <subject>",
    "<prep> <thing:y> [,] <we> [will/can] have/find/see <subject>",
    "<prep> <thing:y> , <subject> <state> [there]",
)
@RULES.tail("<which:relative> <state> <prep> <where>", cost=1.2)
@RULES.rule("<state> <prep> <where>", cost=2.5)
def is_at(state: Scene, clause: Clause) -> None:
    state.put_all(state.subject(clause), state.when(clause), clause)


@RULES.rule(
    "as/so (<be> | do/does/should/must) <subject>",
    "<subject> <is> [<each>] [<posture>] <there>",
    "just like <things:x>",
)
@RULES.tail("(as well as | along with) <things:x>", cost=4)
def so_is(state: Scene, clause: Clause) -> None:
    if not state.placements:
        raise Unclear("Nothing comes before it.")
    models = state.placements[state.last_placed :]
    model = state.placements[-1]
    if len({each.where for each in models}) > 1:
        raise Unclear("It is not clear which of several places is meant.")
    if clause.says("well", "along") and state.latest != state.subjects:
        raise Unclear("It is not clear where these are.")
    if model.when is not When.START and not clause.says("as", "so", "along", "like"):
        raise Unclear("Is that at the start, or in the end?")
    for thing in state.subject(clause):
        state.put(thing, model.where, model.when, clause)


@RULES.rule(
    "<subject> [[,] <which>] <sent> <where>",
    "<send> <subject> [from <thing:from>] <to> <where>",
    "<send> <subject> to <thing:y> from <thing:from>",
    "<put> <subject> [back/down/off] <prep> <where>",
    "make/let <things:x> (sit/rest/stand/lie | <ends>) <prep> <where>",
    "(<send> | <put>) <subject> so [that] it/they <state> <prep> <where>",
    "<prep> <thing:y> [,] [<we> [<should>]] <put> <things:x>",
    "<subject> ([<should> | to] ([<be> | be] moved | go/goes)) <prep> <where>",
    "[<the>] [final] destination/destinations/goal/target of/for <things:x> <be> <where>",
    """(<thing:x> 's | its:it) [final] (destination | goal/target [room/location/position])
        (is | :) <where>""",
)
@RULES.rule("<sent> <where>", cost=2.5)
@RULES.tail("which <sent> <where>", cost=1.2)
def goes_to(state: Scene, clause: Clause) -> None:
    is_told = clause.says(*_PAST) and not clause.says("be", "is", "are", "get", "need", "want")
    if is_told and not state.is_in_goal:
        raise Unclear("It tells of the past, and asks for nothing.")
    state.wants()
    if clause.first == "which":
        state.subjects = [each for each in state.latest if state.is_movable(each)] or state.subjects
    state.put_all(state.subject(clause), When.GOAL, clause)


@RULES.rule("<subject> [from <thing:from>] <to> <where>", cost=1.5)
def also_goes_to(state: Scene, clause: Clause) -> None:
    if not state.is_in_goal:
        raise Unclear("It has no verb.")
    goes_to(state, clause)


@RULES.rule(
    """<rearrange> (<some> [specific/certain] [<number>] <plural:every>
        | all [of] [<the>] [<number>] <plural:every> | each/every <kind:every>
        | them | things/everything) [around/up] [(to/into/in | according to
        | [in order] to <achieve>) <destination>] [as follows | like this]""",
    """(all [of] [<the>] | <some>) <plural:every> (<be> [delivered/moved] | reach | end up)
        [to/at/in] <destination>""",
    """[to] (<achieve> | ensure) (<an_end> | <det> {<bland>} [<kind>] (<layout>
        | deliveries)) [as follows]""",
)
def announces_goal(state: Scene, clause: Clause) -> None:
    noun = clause.get("every")
    is_of_each = clause.says("all", "each", "every")
    if state.goals and is_of_each and clause.tokens[-1].word in (noun, plural(noun or "thing")):
        raise Unclear("It does not say where to.")
    if noun:
        state.remember([Every(noun)])
    if noun and not state.drops_noun:
        state.promised[noun] = state.promised.get(noun) or is_of_each or bool(state.goals)
    goal_is_that(state, clause)


@RULES.rule(
    """<things:x> [<should> | to] [<each>] (<stays> | be left) (where (it is | they are) | in place
        | put/unchanged | as (it is | they are) | in/at its/their [original/current/initial]
        place/places/position/positions/location/locations)"""
)
def ends_where_it_starts(state: Scene, clause: Clause) -> None:
    state.wants()
    starts = {p.thing: p.where for p in state.placements if p.when is When.START}
    for name in state.names(clause, "x"):
        if name not in starts:
            raise Unclear(f"It is not yet said where {name} starts.")
        state.put(name, starts[name], When.GOAL, clause)
        state.assume(f"{name} ends where it starts, but may be moved on the way.")


@RULES.tail("(except [for] | apart/aside from | with the exception of) <things:but>", cost=1.5)
def leaves_out(state: Scene, clause: Clause) -> None:
    but, latest = state.exceptions(clause), state.placements[state.last_placed :]
    things = {each.thing for each in latest}
    if not (things > set(but) or any(isinstance(thing, Every) for thing in things)):
        raise Unclear("It is not clear what this is an exception to.")
    state.placements[state.last_placed :] = [
        replace(each, thing=replace(each.thing, but=each.thing.but + but))
        if isinstance(each.thing, Every)
        else each
        for each in latest
        if each.thing not in but
    ]
    state.remember(list(but))


@RULES.tail("instead | (instead of | rather than) [<prep> | to] <thing:not>", cost=1.5)
def instead_of(state: Scene, clause: Clause) -> None:
    """What is not wanted changes nothing, unless it takes back an earlier wish."""
    wishes = state.goals
    if not wishes or wishes[-1] is not state.placements[-1]:
        raise Unclear("It is not clear what this replaces.")
    if "not" not in clause:
        if wishes[0] not in state.placements[state.last_placed :]:
            raise Unclear("Say only what should be so in the end.")
        return
    name = state.name_of(clause.get("not"))
    is_wished = name == wishes[-1].where or any(each.thing == name for each in wishes)
    if is_wished or name not in state.named:
        raise Unclear("Say only what should be so in the end.")


@RULES.rule(
    "<exchange> [the positions/places/locations of] <thing:x> and/with <thing:x>",
    "<thing:x> and <thing:x> <should> (<exchange> places/positions/rooms | be swapped)",
)
@RULES.rule("<exchange> (them | the two [<plural>] | their places/positions)", cost=1.2)
def swap(state: Scene, clause: Clause) -> None:
    state.wants()
    pair = state.names(clause, "x") or list(filter(state.is_movable, state.named))
    if len(pair) != 2:
        raise Unclear("It is not clear which two are meant.")
    state.swaps.append((pair[0], pair[1]))
    state.remember(list(pair))


@RULES.rule(
    "(it does not matter | <we> do not care/mind) where <things:x> (<ends> | go/goes | <be>)",
    "<things:x> <can> (<ends> | go/be) anywhere",
)
def may_end_anywhere(state: Scene, clause: Clause) -> None:
    state.unbound += state.names(clause, "x")


RULES.tail("so [that] they <be> in <destination>")(goal_is_that)


@RULES.lead("to/for", cost=2)
def and_to(state: Scene, _: Clause) -> None:
    if not state.is_in_goal:
        raise Unclear("It is not clear what this belongs to.")


RULES.joint("where | in/of which", cost=1.5)(so)
