"""Cities, their places and what stands at each, in words."""

from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.reader import Unclear, When, rule
from pddl_mcp.grammar.references import Every
from pddl_mcp.grammar.tokens import Cue
from pddl_mcp.templates.logistics.kinds import VEHICLES, KindReader


class NetworkReader(KindReader):
    phrases = {
        "topic": "logistics [planning] | transportation/shipping",
        "each_of": "each/every [of the/these] <kind> | each | [all] [<the>] <plural>",
        "put": "put~/place~/position~/leave~/keep~/drop~ [off]",
        "prep": "at/in/within/inside/on/aboard | over in",
        "with": "[along/together/co-located] with | alongside | accompanied/joined by",
        "contains": """contain~/include~/have~/comprise~/encompass~/house~/host~/feature~/cover~
            | consist~ of | is home to | is made up of""",
        "belongs": """belong~ to | [<be>] part of | [<be>] associated with | <be> assigned to""",
        "stuff": """<some> [<number>] (<plural:generic> |
            objects/vehicles/entities/elements/things/resources) [involved/available]""",
        "crowd": """<things:x> [[,] <with> <things:x> [,]] (<state> [there] [<with>
            <things:x>] | accompany <things:x>) | (<we> have/find
            | there <be>) <things:x> [[,] (<with> | and) <things:x>]""",
    }

    def __init__(self) -> None:
        super().__init__()
        self._spot: list[str] = []

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal and Cue.ORDER in cues:
            super().in_this_manner(cues)
        if self.is_in_goal:
            self.assume("Packages may travel together, and arrive in any order.")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        if when is When.GOAL and clause.says("stay", "stays", "remain", "remains", "keep", "left"):
            names = [thing] if isinstance(thing, str) else self.members(thing)
            if any(self.kind_of(name) in VEHICLES for name in names):
                raise Unclear('A vehicle cannot be made to stay put. Say where it "should end".')
        super().put(thing, where, when, clause)

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        super().put_all(things, when, clause)
        self._spot, self._spot_time = self.names(clause, "y"), when

    @rule("<which:relative> <state> <prep> <where>", role=Role.TAIL, cost=1.1)
    @rule("[<posture>] at/in <where>", role=Role.TAIL, cost=2.2)
    def latest_is_at(self, clause: Clause) -> None:
        things, targets = self.latest, self.names(clause, "y")
        if not things:
            raise Unclear("It does not say what it is about.")
        if all(self.kind_of(target) == "city" for target in targets):
            if not all(isinstance(t, str) and self.kind_of(t) in ("place", None) for t in things):
                things = list(self._spot) or things
            spot, subjects = self._spot, self.subjects
            self._link(things, targets, clause)
            self._spot, self.subjects = spot, subjects
        else:
            self.put_all(things, self.when(clause), clause)

    def _link(self, places: list[str | Every], cities: list[str], clause: Clause) -> None:
        if len(cities) not in (1, len(places)):
            raise Unclear(f"It pairs {len(places)} places with {len(cities)} cities.")
        for n, place in enumerate(places):
            self.put(place, cities[n % len(cities)], When.START, clause)

    @rule(
        "<things:x> [,] (<with> | and) <things:x> [,] [<state>] <prep> <thing:y>",
        "<things:x> <be> [<each>] <kind:kind> [<posture>] <prep> <thing:y>",
        "<things:x> [[,] <with> <things:x> [,]] <starts:start> from <thing:y>",
        "<group> <called> <things:x> [,] [<which>] [<state>] <prep> <where>",
        "<prep> <thing:y> [,] <crowd>",
        cost=1.2,
    )
    def are_together(self, clause: Clause) -> None:
        if "kind" in clause:
            self.introduces(clause)
        things: list[str | Every] = list(self.names(clause, "x"))
        self.remember(things)
        self.put_all(things, self.when(clause), clause)

    @rule(
        "<with> <things:x> [there | <posture> there]",
        "where <things:x> <state>",
        "where <we> [can] find/have <things:x>",
        role=Role.TAIL,
        cost=1.3,
    )
    def are_there_too(self, clause: Clause) -> None:
        if len(self._spot) != 1 or self._spot_time is not When.START:
            raise Unclear("It is not clear where these are.")
        self.assume("A package said to be with a vehicle starts beside it, not loaded.")
        for name in self.names(clause, "x"):
            self.put(name, self._spot[0], When.START, clause)

    @rule(
        "<prep> <thing:city> [,] [at] <thing:y> , <crowd>",
        "<thing:city> <contains> <things:x> [[,] (<with> | and) <things:x>] at <thing:y>",
        "<prep> <thing:y> in <thing:city> , <crowd>",
    )
    def are_together_in_a_city(self, clause: Clause) -> None:
        self._link(list(self.names(clause, "y")), self.names(clause, "city"), clause)
        self.are_together(clause)

    @rule("<things:x> [,] [<state>] at the airport in/of <thing:city> \\( <thing:y> \\)", cost=0.9)
    def is_at_airport_of(self, clause: Clause) -> None:
        self.declare(self.names(clause, "y"), "airport")
        self.are_together_in_a_city(clause)

    @rule(
        "<thing:y> [,] [<which>] <contains> [<group> <called>] <things:x>",
        "<thing:y> : <things:x>",
        cost=1.1,
    )
    def contains(self, clause: Clause) -> None:
        (whole,), parts = self.names(clause, "y"), self.names(clause, "x")
        if "kind" in clause:
            self.declare(parts, self.nouns.kind[clause.get("kind")])
        when = self.when(clause)
        for part in parts:
            self.put(part, whole, when, clause)
        self.latest = list(parts)

    @rule("<things:x> <belongs> <where>", "each <kind> [,] <roster:x> [,] <state> <prep> <where>")
    def belongs(self, clause: Clause) -> None:
        self._link(list(self.names(clause, "x")), self.names(clause, "y"), clause)

    @rule("\\( [which is] an airport \\) | which is an airport", role=Role.TAIL)
    def last_is_an_airport(self, _: Clause) -> None:
        if not (self.latest and isinstance(last := self.latest[-1], str)):
            raise Unclear("It does not say which place.")
        self.declare([last], "airport")

    @rule("in (another/one | a different | the first/second/third/last/next) city", role=Role.LEAD)
    def in_some_city(self, clause: Clause) -> None:
        self._only_describes(clause)

    @rule("<things:x> <be> the airport/airports of/in/for <where>")
    def is_airport_of(self, clause: Clause) -> None:
        self.declare(self.names(clause, "x"), "airport")
        self.belongs(clause)

    @rule(
        """<things:x> [<be> [<each>] [<named>] | serve~/act~/function~ as] [an] airport
            location/locations""",
        "airport locations <called> <things:x>",
    )
    def are_airports(self, clause: Clause) -> None:
        self.declare(self.names(clause, "x"), "airport")

    @rule(
        "a/an <kind:kind> [location/point] \\( <roster:x> \\)",
        "<each_of> <contains> a/an <kind:kind> [location/point] \\( <roster:x> \\)",
        """[with] <each_of> [,] (\\( <things:x> \\) | <named> <things:x> [,]) (serve~ as
            | <be>) a location""",
    )
    def is_in_each_city(self, clause: Clause) -> None:
        self.declare(self.names(clause, "x"), self.nouns.kind[clause.get("kind", "place")])

    @rule(
        """trucks [can] [only] drive/move/travel/operate [only] (within/inside
            [a/their/one/each] [own] city/cities)""",
        "airplanes/planes [can] [only] fly/move/travel [only] between airports/cities",
        cost=1.3,
    )
    def describes_the_world(self, clause: Clause) -> None:
        self._only_describes(clause)

    @rule("return <things:x> to <where>")
    def returns(self, clause: Clause) -> None:
        self.goes_to(clause)

    @rule("with", role=Role.LEAD, cost=0.5)
    def with_follows(self, clause: Clause) -> None:
        pass
