"""Which places and airports each city has, in words."""

from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.reader import Unclear, rule
from pddl_mcp.words.logistics.whereabouts import WhereaboutsReader


class CityReader(WhereaboutsReader):
    phrases = {
        "each_of": "each/every [of the/these] <kind> | each | [all] [<the>] <plural>",
        "belongs": """belong~ to | [<be>] [<each>] (part of | associated with
            | assigned/tied/attached to)""",
        "role": "(<be> | serve~/act~/function~ as | <be> <named>) [the/its/their/an]",
    }

    def pair_off(self, names: list[str], clause: Clause) -> None:
        kinds = {self.kind_of(name) for name in names}
        earlier = [each for each in self._last_named if self.kind_of(each) != "city"]
        if kinds == {"city"} and len(earlier) == len(names):
            self._link(list(earlier), names, clause)
        elif kinds == {"place"} and len(self._cities) == len(names):
            self._link(list(names), self._cities, clause)
        else:
            super().pair_off(names, clause)

    @rule(
        "<thing:y> [,] [<which>] <contains> <things:x>",
        "<thing:y> [,] [<which>] <contains> <group> <called> <things:x>",
        "<thing:y> [,] <contains> <things:x> (<with> | as well as) <things:x>",
        "<thing:y> : <things:x>",
        "<thing:y> \\( <plural:kind> <things:x> \\)",
        "<thing:y> [,] with <plural:kind> <things:x>",
        "in <thing:y> [,] (there <be> | <we> have/find) <group> <called> <things:x>",
        cost=1.1,
    )
    @rule(
        "[<which>] <contains> <things:x>",
        "[<which>] <contains> <group> <called> <things:x>",
        role=Role.TAIL,
        cost=2.6,
    )
    def contains(self, clause: Clause) -> None:
        if clause.tokens[0].is_capital and clause.says(
            "has", "contains", "includes"
        ):  # "Boston has the locations ..."
            self.proper.update(each.modifier for each in clause.all("y"))
        whole, parts = self._whole(clause), self.names(clause, "x")
        if "kind" in clause:
            self.declare(parts, self.nouns.kind[clause.get("kind")])
        if self.kind_of(whole) == "city":
            self._cities = [whole]
        when = self.when(clause)
        for part in parts:
            self.put(part, whole, when, clause)
        self.subjects, self.latest = [whole], list(parts)

    def _whole(self, clause: Clause) -> str:
        if "y" in clause:
            return self.names(clause, "y")[0]
        meant = self.latest if clause.says("which", "that") else self.subjects
        cities = [x for x in meant if isinstance(x, str) and self.kind_of(x) == "city"]
        if len(meant) != 1 or not cities:
            raise Unclear("It is not clear which city has these.")
        return cities[0]

    @rule(
        "[the] [<plural>] <things:y> <contains> [<group> <called>] <things:x> <respectively>",
        cost=1.05,
    )
    def contain_in_turn(self, clause: Clause) -> None:
        self._cities = self.names(clause, "y")
        self.declare(self._cities, "city")
        if "kind" in clause:
            self.declare(self.names(clause, "x"), self.nouns.kind[clause.get("kind")])
        self.belongs(clause)

    @rule(
        """(<each_of> | they) [<each>] <contains> (a/an/one | its/their own) <kind:kind>
            (\\( <roster:x> <respectively> \\) | [,/:] <roster:x> <respectively>)""",
        "(a/an/one | its/their own) <kind:kind> \\( <roster:x> <respectively> \\)",
        """[with] <things:x> [<state>] in/within (them | these cities) <respectively>""",
    )
    def are_in_those_cities(self, clause: Clause) -> None:
        names = self.names(clause, "x")
        if "kind" in clause:
            self.declare(names, self.nouns.kind[clause.get("kind")])
        if len(names) != len(self._cities) or any(self.kind_of(x) != "place" for x in names):
            raise Unclear("It is not clear which cities have these.")
        self._link(list(names), self._cities, clause)

    @rule("<things:x> <is> [<posture>] in (the same | that) city/town")
    def is_in_that_city(self, clause: Clause) -> None:
        if len(self._cities) != 1:
            raise Unclear("It is not clear which city is meant.")
        self._link(list(self.names(clause, "x")), self._cities, clause)

    @rule(
        """(each <kind> [,] <span:x> [,] | [<the>] <plural> <span:x>) <state> in/within
            <det> <bland> city [,] <span:y>"""
    )
    def lie_in_turn(self, clause: Clause) -> None:
        self._cities = self.names(clause, "y")
        self.belongs(clause)

    @rule("<things:x> <belongs> <where>", "each <kind> [,] <roster:x> [,] <state> <prep> <where>")
    def belongs(self, clause: Clause) -> None:
        self._link(list(self.names(clause, "x")), self.names(clause, "y"), clause)

    @rule(
        "\\( [which is] an airport \\) | which is an airport | the latter being/is an/the airport",
        role=Role.TAIL,
    )
    def last_is_an_airport(self, _: Clause) -> None:
        if not (self.latest and isinstance(last := self.latest[-1], str)):
            raise Unclear("It does not say which place.")
        self.declare([last], "airport")

    @rule(
        "<things:x> <role> airport/airports of/in/for <where>",
        "[the] airport of/in/for <thing:y> is <thing:x>",
        "<thing:y> ('s airport is <thing:x> | <contains> <thing:x> as its airport)",
    )
    def is_airport_of(self, clause: Clause) -> None:
        self.declare(self.names(clause, "x"), "airport")
        self.belongs(clause)

    @rule(
        "<things:x> for/of <thing:y>",
        cost=2.2,
    )
    def is_for_a_city(self, clause: Clause) -> None:
        if self.is_in_goal or self.kind_of(self.names(clause, "y")[0]) != "city":
            raise Unclear("It does not say where, or in which city.")
        self.belongs(clause)

    @rule(
        "<things:x> (operate~/work~/run~ in/within | serve/serves) <where>",
    )
    def serves_a_city(self, clause: Clause) -> None:
        self._only_describes(clause)
        if any(self.kind_of(name) != "city" for name in self.names(clause, "y")):
            raise Unclear("A truck serves a whole city, not chosen places.")
        self._link(self.subject(clause), self.names(clause, "y"), clause)

    @rule(
        "whose airport/airports <be> <things:x> [<respectively>]",
        role=Role.TAIL,
    )
    def have_airports(self, clause: Clause) -> None:
        airports, cities = self.names(clause, "x"), self.names(clause, "y") or self.subjects
        if not all(isinstance(city, str) and self.kind_of(city) == "city" for city in cities):
            raise Unclear("It is not clear which cities have these.")
        self.declare(airports, "airport")
        self._link(list(airports), list(map(str, cities)), clause)

    @rule(
        """<things:x> [<be> [<each>] [<named>] | serve~/act~/function~ as] [an] airport
            location/locations""",
        "airport locations <called> <things:x>",
    )
    def are_airports(self, clause: Clause) -> None:
        self.declare(self.names(clause, "x"), "airport")
        self.subject(clause)

    @rule(
        "[a/an] [<bland>] <kind:kind> [location/point] \\( <roster:x> \\)",
        """<each_of> (<contains> | with) a/an [<bland> | own] <kind:kind> [location/point] \\(
            <roster:x> \\)""",
        """[with] <each_of> [,] (\\( <things:x> \\) | <named> <things:x> [,]) (serve~ as
            | <be>) a location""",
    )
    def is_in_each_city(self, clause: Clause) -> None:
        self.declare(self.names(clause, "x"), self.nouns.kind[clause.get("kind", "place")])
