"""Where packages and vehicles stand, and which places each city has, in words."""

from pddl_mcp.words.grammar import Captures, Clause, Mention, RuleSet, Unclear, When, stem
from pddl_mcp.words.grammar.connectives import as_always, says_nothing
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
    "idiom": """load~ and unload~ | driving and flying | to do so | use~/utilize~ [<the>]
        [available] (vehicles | trucks and [<det>] <aircraft> | <aircraft> and [the] trucks)""",
    "aircraft": "airplane/airplanes/plane/planes",
    "carrying": """([can] [only] | [<be> used] to)
        (drive/move/travel/operate/fly/transport/carry/deliver) [[the] packages | them] [only]
        | [<be> used] for <transport>""",
    "transport": """[ground/air/local/road/aerial/intercity/inter-city]
        transport/transportation/travel/delivery/deliveries | movement""",
    "each_of": "each/every [of the/these] <kind> | each | [all] [<the>] <plural>",
    "belongs": """belong~ to | [<be>] [<each>] (part of | associated with | assigned/tied/attached
        to)""",
    "role": "(<be> | serve~/act~/function~ as | <be> <named>) [the/its/their/an]",
}


@RULES.tail("<which:relative> <state> <prep> <where>", cost=1.1)
@RULES.tail("[<posture>] at/in <where>", cost=2.2)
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


@RULES.tail(
    "<with> <things:x> [[<posture>] <there>]",
    "where <things:x> <state>",
    "which is (where <things:x> <state> | the [<earlier>] location/point/position of <things:x>)",
    "where <we> [can] find/have <things:x>",
    cost=1.3,
)
def are_there_too(state: LogisticsState, clause: Clause) -> None:
    is_adrift = len(state.placements) == state.sentence_start and clause is not state.sentence[0]
    if len(state.spot) != 1 or state.spot_time is not When.START or is_adrift:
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


@RULES.lead("[over] in/within <thing:city> ,", cost=1.6)
def in_this_city(state: LogisticsState, clause: Clause) -> None:
    only_describes(state, clause)
    (state.setting,) = state.names(clause, "city")
    if state.kind_of(state.setting) != "city":
        raise Unclear("It is not clear what is there.")


RULES.lead("(in | moving to) (another/one | a different | the first/second/third/last/next) city")(
    only_describes
)
RULES.tail(
    "[using/use] [<the>] trucks <carrying> within/inside [<det> | one/each] [own] city/cities",
    "[using/use] [<det>] <aircraft> <carrying> between/across [the] airports/cities",
    cost=1.3,
)(as_always)


@RULES.rule("<things:x> [,] [<be>] available/ready/used [for <transport>]", cost=1.5)
def are_available(state: LogisticsState, clause: Clause) -> None:
    only_describes(state, clause)
    state.subject(clause)


RULES.rule("return/fly/drive <subject> [from <thing:from>] [back] to <where>")(goes_to)
RULES.lead("(as for | regarding/concerning | in terms of | of) (these | <stuffs>) ,")(says_nothing)
RULES.lead("with", cost=0.5)(says_nothing)


@RULES.rule(
    "<thing:y> [,] [<which>] <contains> <things:x>",
    "<thing:y> [,] [<which>] <contains> <group> <called> <things:x>",
    "<thing:y> [,] <contains> <things:x> (<with> | as well as) <things:x>",
    "<thing:y> : <things:x>",
    "<thing:y> \\( <plural:kind> <things:x> \\)",
    "<thing:y> [,] with <plural:kind> <things:x>",
    "in <thing:y> [,] (there <be> | <we> have/find) <group> <called> <things:x>",
    cost=1.1,
)
@RULES.tail(
    "[<which>] <contains> <things:x>",
    "[<which>] <contains> <group> <called> <things:x>",
    cost=2.6,
)
def contains(state: LogisticsState, clause: Clause) -> None:
    # "Boston has the locations ..."
    if clause.tokens[0].is_capital and clause.says("has", "contains", "includes"):
        state.proper.update(each.modifier for each in clause.all("y"))
    whole, parts = _whole(state, clause), state.names(clause, "x")
    if state.kind_of(whole) == "city":
        state.cities = [whole]
    when = state.when(clause)
    for part in parts:
        state.put(part, whole, when, clause)
    state.subjects, state.latest = [whole], list(parts)


def _whole(state: LogisticsState, clause: Clause) -> str:
    if "y" in clause:
        return state.names(clause, "y")[0]
    meant = state.latest if clause.says("which", "that") else state.subjects
    cities = [x for x in meant if isinstance(x, str) and state.kind_of(x) == "city"]
    if len(meant) != 1 or not cities:
        raise Unclear("It is not clear which city has these.")
    return cities[0]


@RULES.rule(
    "[the] [<plural>] <things:y> <contains> [<group> <called>] <things:x> <respectively>", cost=1.05
)
@RULES.rule(
    """(each <kind> [,] <span:x> [,] | [<the>] <plural> <span:x>) <state> in/within
        <det> <bland> city [,] <span:y>"""
)
def contain_in_turn(state: LogisticsState, clause: Clause) -> None:
    state.cities = state.names(clause, "y")
    state.declare(state.cities, "city")
    belongs(state, clause)


@RULES.rule(
    """(<each_of> | they) [<each>] <contains> (a/an/one | its/their own) <kind:kind>
        (\\( <roster:x> <respectively> \\) | [,/:] <roster:x> <respectively>)""",
    "(a/an/one | its/their own) <kind:kind> \\( <roster:x> <respectively> \\)",
    """[with] <things:x> [<state>] in/within (them | these cities) <respectively>""",
)
def are_in_those_cities(state: LogisticsState, clause: Clause) -> None:
    names = state.names(clause, "x")
    if len(names) != len(state.cities) or any(state.kind_of(x) != "place" for x in names):
        raise Unclear("It is not clear which cities have these.")
    state.link(list(names), state.cities, clause)


@RULES.rule("<things:x> <is> [<posture>] in (the same | that) city/town")
def is_in_that_city(state: LogisticsState, clause: Clause) -> None:
    if len(state.cities) != 1:
        raise Unclear("It is not clear which city is meant.")
    state.link(list(state.names(clause, "x")), state.cities, clause)


@RULES.rule("<things:x> <belongs> <where>", "each <kind> [,] <roster:x> [,] <state> <prep> <where>")
def belongs(state: LogisticsState, clause: Clause) -> None:
    state.link(list(state.names(clause, "x")), state.names(clause, "y"), clause)


@RULES.tail(
    "\\( [which is] an airport \\) | which is an airport | the latter being/is an/the airport"
)
def last_is_an_airport(state: LogisticsState, _: Clause) -> None:
    if not (state.latest and isinstance(last := state.latest[-1], str)):
        raise Unclear("It does not say which place.")
    state.declare([last], "airport")


@RULES.rule(
    "<things:x> <role> airport/airports of/in/for <where>",
    "[the] airport of/in/for <thing:y> is <thing:x>",
    "<thing:y> ('s airport is <thing:x> | <contains> <thing:x> as its airport)",
)
def is_airport_of(state: LogisticsState, clause: Clause) -> None:
    state.declare(state.names(clause, "x"), "airport")
    belongs(state, clause)


@RULES.rule("<things:x> for/of <thing:y>", cost=2.2)
def is_for_a_city(state: LogisticsState, clause: Clause) -> None:
    if state.is_in_goal or state.kind_of(state.names(clause, "y")[0]) != "city":
        raise Unclear("It does not say where, or in which city.")
    belongs(state, clause)


@RULES.rule("<things:x> (operate~/work~/run~ in/within | serve/serves) <where>")
def serves_a_city(state: LogisticsState, clause: Clause) -> None:
    only_describes(state, clause)
    if any(state.kind_of(name) != "city" for name in state.names(clause, "y")):
        raise Unclear("A truck serves a whole city, not chosen places.")
    state.link(state.subject(clause), state.names(clause, "y"), clause)


@RULES.tail("whose airport/airports <be> <things:x> [<respectively>]")
def have_airports(state: LogisticsState, clause: Clause) -> None:
    airports, cities = state.names(clause, "x"), state.subjects
    if not all(isinstance(city, str) and state.kind_of(city) == "city" for city in cities):
        raise Unclear("It is not clear which cities have these.")
    state.declare(airports, "airport")
    state.link(list(airports), list(map(str, cities)), clause)


@RULES.rule(
    """<things:x> [<be> [<each>] [<named>] | serve~/act~/function~ as] [an] airport
        location/locations""",
    "airport locations <called> <things:x>",
)
def are_airports(state: LogisticsState, clause: Clause) -> None:
    state.declare(state.names(clause, "x"), "airport")
    state.subject(clause)


@RULES.rule(
    "[a/an] [<bland>] <kind:kind> [location/point] \\( <roster:x> \\)",
    """<each_of> (<contains> | with) a/an [<bland> | own] <kind:kind> [location/point] \\(
        <roster:x> \\)""",
    """[with] <each_of> [,] (\\( <things:x> \\) | <named> <things:x> [,]) (serve~ as
        | <be>) a location""",
)
def is_in_each_city(state: LogisticsState, clause: Clause) -> None:
    state.declare(state.names(clause, "x"), state.nouns.kind[clause.get("kind", "place")])
