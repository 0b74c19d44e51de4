"""Where packages and vehicles stand, in words."""

from pddl_mcp.words.grammar import Captures, Clause, Mention, Role, RuleSet, Unclear, When, stem
from pddl_mcp.words.logistics.state import ABBREVIATIONS, NOUNS, LogisticsState
from pddl_mcp.words.scene.introductions import introduces, only_describes
from pddl_mcp.words.scene.placements import goes_to
from pddl_mcp.words.scene.state import Every


def _kind_by_words(mention: Mention) -> str | None:
    return NOUNS.kind.get(mention.noun) or ABBREVIATIONS.get(stem(mention.label))


def _surcharge(captures: Captures) -> float:
    """A package is no place to be at, and a city is not inside anything."""
    unlikely = {"y": "package", "x": "city"}
    misfits = "kind" not in dict(captures) and any(
        isinstance(value, Mention)
        and label in unlikely
        and _kind_by_words(value) == unlikely[label]
        for label, value in captures
    )
    kinds = {(label, _kind_by_words(m)) for label, m in captures if isinstance(m, Mention)}
    misfits |= {("y", "city"), ("x", "package")} <= kinds
    said = NOUNS.kind.get(dict(captures).get("kind") or dict(captures).get("every", ""))
    misnames = said == "airport" and ("x", "place") in kinds
    return 2 * misfits + 2 * misnames


RULES = RuleSet(surcharge=_surcharge)
RULES.phrases = {
    "topic": "logistics [planning] | transportation/shipping",
    "put": "put~/place~/position~/leave~/keep~/drop~ [off]",
    "prep": """at/in/within/inside/on/aboard | over in/at | loaded in/on/into/onto | on the ground
        at | ready [for takeoff/departure/use/loading | to go/fly/depart] at | (at/in its/their
        [current/original/initial] location/position/place [,] [at/of] | in place at)""",
    "with": "[along/together/co-located] with | alongside | accompanied/joined by",
    "contains": """contain~/include~/have~/comprise~/encompass~/house~/host~/feature~/cover~
        | hold~/possess~/offer~/incorporate~ | consist~ of | [is] home to | [is] (made up
        | composed/comprised) of | [is] equipped with | is served by""",
    "stuff": """<some> [<number>] (<plural:generic>
        | objects/vehicles/entities/elements/things/resources) [involved/available]""",
    "crowd": """<things:x> [[,] <with> <things:x> [,]] (<state> [there] [<with> <things:x>]
        | accompany <things:x>) | (<we> have/find | there <be>) <things:x> [[,] (<with> | and)
        <things:x>]""",
    "aircraft": "airplane/airplanes/plane/planes",
    "carrying": """([can] [only] | [<be> used] to)
        (drive/move/travel/operate/fly/transport/carry/deliver) [[the] packages | them] [only]
        | [<be> used] for <transport>""",
    "transport": """[ground/air/local/road/aerial/intercity/inter-city]
        transport/transportation/travel/delivery/deliveries | movement""",
}


@RULES.rule("<which:relative> <state> <prep> <where>", role=Role.TAIL, cost=1.1)
@RULES.rule("[<posture>] at/in <where>", role=Role.TAIL, cost=2.2)
def latest_is_at(state: LogisticsState, clause: Clause) -> None:
    things, targets = state.latest, state.names(clause, "y")
    if not things:
        raise Unclear("It does not say what it is about.")
    if all(state.kind_of(target) == "city" for target in targets):
        if not all(isinstance(t, str) and state.kind_of(t) in ("place", None) for t in things):
            things = list(state.spot) or things
        spot, subjects = state.spot, state.subjects
        state.link(things, targets, clause)
        state.cities = targets
        state.spot, state.subjects = spot, subjects
    else:
        state.put_all(things, state.when(clause), clause)


@RULES.rule(
    "<things:x> [,] (<with> | and) <things:x> [,] [<state>] <prep> <thing:y>",
    "<things:x> <be> [<each>] [a/an/the] <kind:kind> [<posture>] <prep> <thing:y>",
    "<things:x> [[,] <with> <things:x> [,]] <starts:start> from <thing:y>",
    "<group> <called> <things:x> [,] [<which>] [<state>] <prep> <where>",
    "<prep> <thing:y> [,] <crowd>",
    """<things:x> (await~ [pickup/collection/delivery/transport] | <be> available/ready) at
        <thing:y>""",
    "<things:x> <state> <with> <things:x> <prep> <thing:y>",
    cost=1.2,
)
def are_together(state: LogisticsState, clause: Clause) -> None:
    if "kind" in clause:
        introduces(state, clause)
    things: list[str | Every] = list(state.names(clause, "x"))
    state.remember(things)
    state.put_all(things, state.when(clause), clause)


@RULES.rule(
    "<with> <things:x> [[<posture>] <there>]",
    "where <things:x> <state>",
    "which is (where <things:x> <state> | the [<earlier>] location/point/position of <things:x>)",
    "where <we> [can] find/have <things:x>",
    role=Role.TAIL,
    cost=1.3,
)
def are_there_too(state: LogisticsState, clause: Clause) -> None:
    if len(state.spot) != 1 or state.spot_time is not When.START:
        raise Unclear("It is not clear where these are.")
    state.assume("A package said to be with a vehicle starts beside it, not loaded.")
    for name in state.names(clause, "x"):
        state.put(name, state.spot[0], When.START, clause)


@RULES.rule(
    "<prep> <thing:city> [,] [at] <thing:y> , <crowd>",
    "<thing:city> <contains> <things:x> [[,] (<with> | and) <things:x>] at <thing:y>",
    "<prep> <thing:y> in <thing:city> , <crowd>",
)
def are_together_in_a_city(state: LogisticsState, clause: Clause) -> None:
    state.link(list(state.names(clause, "y")), state.names(clause, "city"), clause)
    are_together(state, clause)


@RULES.rule(
    "<things:x> [,] [<state>] at the airport in/of <thing:city> \\( <thing:y> \\)", cost=0.9
)
def is_at_airport_of(state: LogisticsState, clause: Clause) -> None:
    state.declare(state.names(clause, "y"), "airport")
    are_together_in_a_city(state, clause)


@RULES.rule("[over] in/within <thing:city> ,", role=Role.LEAD, cost=1.6)
def in_this_city(state: LogisticsState, clause: Clause) -> None:
    only_describes(state, clause)
    (state.setting,) = state.names(clause, "city")
    if state.kind_of(state.setting) != "city":
        raise Unclear("It is not clear what is there.")


@RULES.rule(
    "in (another/one | a different | the first/second/third/last/next) city", role=Role.LEAD
)
def in_some_city(state: LogisticsState, clause: Clause) -> None:
    only_describes(state, clause)


@RULES.rule(
    "[using/use] [<the>] trucks <carrying> within/inside [<det> | one/each] [own] city/cities",
    "[using/use] [<det>] <aircraft> <carrying> between/across [the] airports/cities",
    role=Role.TAIL,
    cost=1.3,
)
def describes_the_world(state: LogisticsState, _: Clause) -> None:
    pass


@RULES.rule("<things:x> [,] [<be>] available/ready/used [for <transport>]", cost=1.5)
def are_available(state: LogisticsState, clause: Clause) -> None:
    only_describes(state, clause)
    state.subject(clause)


@RULES.rule("return/fly/drive <subject> [from <thing:from>] [back] to <where>")
def returns(state: LogisticsState, clause: Clause) -> None:
    goes_to(state, clause)


@RULES.rule(
    "(as for | regarding/concerning | in terms of | of) (these | <stuffs>) ,", role=Role.LEAD
)
@RULES.rule("with", role=Role.LEAD, cost=0.5)
def leads_on(state: LogisticsState, _: Clause) -> None:
    state.states_no_fact = True
