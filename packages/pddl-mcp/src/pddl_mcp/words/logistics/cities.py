"""Which places and airports each city has, in words."""

from pddl_mcp.words.grammar import Clause, Role, RuleSet, Unclear
from pddl_mcp.words.logistics.state import LogisticsState
from pddl_mcp.words.scene.introductions import only_describes

RULES = RuleSet()
RULES.phrases = {
    "each_of": "each/every [of the/these] <kind> | each | [all] [<the>] <plural>",
    "belongs": """belong~ to | [<be>] [<each>] (part of | associated with | assigned/tied/attached
        to)""",
    "role": "(<be> | serve~/act~/function~ as | <be> <named>) [the/its/their/an]",
}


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
@RULES.rule(
    "[<which>] <contains> <things:x>",
    "[<which>] <contains> <group> <called> <things:x>",
    role=Role.TAIL,
    cost=2.6,
)
def contains(state: LogisticsState, clause: Clause) -> None:
    if clause.tokens[0].is_capital and clause.says(
        "has", "contains", "includes"
    ):  # "Boston has the locations ..."
        state.proper.update(each.modifier for each in clause.all("y"))
    whole, parts = _whole(state, clause), state.names(clause, "x")
    if "kind" in clause:
        state.declare(parts, state.nouns.kind[clause.get("kind")])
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
def contain_in_turn(state: LogisticsState, clause: Clause) -> None:
    state.cities = state.names(clause, "y")
    state.declare(state.cities, "city")
    if "kind" in clause:
        state.declare(state.names(clause, "x"), state.nouns.kind[clause.get("kind")])
    belongs(state, clause)


@RULES.rule(
    """(<each_of> | they) [<each>] <contains> (a/an/one | its/their own) <kind:kind>
        (\\( <roster:x> <respectively> \\) | [,/:] <roster:x> <respectively>)""",
    "(a/an/one | its/their own) <kind:kind> \\( <roster:x> <respectively> \\)",
    """[with] <things:x> [<state>] in/within (them | these cities) <respectively>""",
)
def are_in_those_cities(state: LogisticsState, clause: Clause) -> None:
    names = state.names(clause, "x")
    if "kind" in clause:
        state.declare(names, state.nouns.kind[clause.get("kind")])
    if len(names) != len(state.cities) or any(state.kind_of(x) != "place" for x in names):
        raise Unclear("It is not clear which cities have these.")
    state.link(list(names), state.cities, clause)


@RULES.rule("<things:x> <is> [<posture>] in (the same | that) city/town")
def is_in_that_city(state: LogisticsState, clause: Clause) -> None:
    if len(state.cities) != 1:
        raise Unclear("It is not clear which city is meant.")
    state.link(list(state.names(clause, "x")), state.cities, clause)


@RULES.rule(
    """(each <kind> [,] <span:x> [,] | [<the>] <plural> <span:x>) <state> in/within
        <det> <bland> city [,] <span:y>"""
)
def lie_in_turn(state: LogisticsState, clause: Clause) -> None:
    state.cities = state.names(clause, "y")
    belongs(state, clause)


@RULES.rule("<things:x> <belongs> <where>", "each <kind> [,] <roster:x> [,] <state> <prep> <where>")
def belongs(state: LogisticsState, clause: Clause) -> None:
    state.link(list(state.names(clause, "x")), state.names(clause, "y"), clause)


@RULES.rule(
    "\\( [which is] an airport \\) | which is an airport | the latter being/is an/the airport",
    role=Role.TAIL,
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


@RULES.rule("whose airport/airports <be> <things:x> [<respectively>]", role=Role.TAIL)
def have_airports(state: LogisticsState, clause: Clause) -> None:
    airports, cities = state.names(clause, "x"), state.names(clause, "y") or state.subjects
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
