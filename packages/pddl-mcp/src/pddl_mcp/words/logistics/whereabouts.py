"""Where packages and vehicles stand, in words."""

from pddl_mcp.words.grammar.lexicon import STAYING
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.reader import Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.tokens import Cue
from pddl_mcp.words.logistics.kinds import VEHICLES, KindReader


class WhereaboutsReader(KindReader):
    phrases = {
        "topic": "logistics [planning] | transportation/shipping",
        "put": "put~/place~/position~/leave~/keep~/drop~ [off]",
        "prep": """at/in/within/inside/on/aboard | over in/at | loaded in/on/into/onto | on the
            ground at | ready [for takeoff/departure/use/loading | to go/fly/depart] at
            | (at/in its/their [current/original/initial] location/position/place [,] [at/of]
            | in place at)""",
        "with": "[along/together/co-located] with | alongside | accompanied/joined by",
        "contains": """contain~/include~/have~/comprise~/encompass~/house~/host~/feature~/cover~
            | hold~/possess~/offer~/incorporate~ | consist~ of | [is] home to | [is] (made up
            | composed/comprised) of | [is] equipped with | is served by""",
        "stuff": """<some> [<number>] (<plural:generic> |
            objects/vehicles/entities/elements/things/resources) [involved/available]""",
        "crowd": """<things:x> [[,] <with> <things:x> [,]] (<state> [there] [<with>
            <things:x>] | accompany <things:x>) | (<we> have/find
            | there <be>) <things:x> [[,] (<with> | and) <things:x>]""",
        "aircraft": "airplane/airplanes/plane/planes",
        "carrying": """([can] [only] | [<be> used] to)
            (drive/move/travel/operate/fly/transport/carry/deliver) [[the] packages | them]
            [only] | [<be> used] for <transport>""",
        "transport": """[ground/air/local/road/aerial/intercity/inter-city]
            transport/transportation/travel/delivery/deliveries | movement""",
    }

    def __init__(self) -> None:
        super().__init__()
        self._spot: list[str] = []
        self._cities: list[str] = []
        """Those named last."""
        self._setting: str | None = None
        """The city of "In c1, ...", until a place in it is named."""
        self._met: list[str] = []
        self._last_named: list[str] = []

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal and cues != {Cue.LAST}:
            super().in_this_manner(cues)
        if self.is_in_goal:
            self.assume("Packages may arrive in any order.")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        if when is When.GOAL and clause.says(*STAYING):
            names = [thing] if isinstance(thing, str) else self.members(thing)
            if any(self.kind_of(name) in VEHICLES for name in names):
                raise Unclear('A vehicle cannot be made to stay put. Say where it "should end".')
        super().put(thing, where, when, clause)

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        super().put_all(things, when, clause)
        self._spot, self._spot_time = self.names(clause, "y"), when
        if self._setting and len(self._spot) == 1:
            self.put(self._spot[0], self._setting, When.START, clause)
        self._setting, self._met = None, []

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self._setting, self._met = None, []

    def subject(self, clause: Clause) -> list[str | Every]:
        if clause.get("all") == "all" and len(self._met) > 1:  # "p1 and a truck, t1, all at l1"
            return list(self._met)
        return super().subject(clause)

    def remember(self, subjects: list[str | Every]) -> None:
        super().remember(subjects)
        names = [each for each in subjects if isinstance(each, str)]
        self._last_named = names or self._last_named
        self._met += [x for x in names if self.kind_of(x) in ("package", *VEHICLES)]
        if names and all(self.kind_of(name) == "city" for name in names):
            self._cities = names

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
            self._cities = targets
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
        "<things:x> <be> [<each>] [a/an/the] <kind:kind> [<posture>] <prep> <thing:y>",
        "<things:x> [[,] <with> <things:x> [,]] <starts:start> from <thing:y>",
        "<group> <called> <things:x> [,] [<which>] [<state>] <prep> <where>",
        "<prep> <thing:y> [,] <crowd>",
        """<things:x> (await~ [pickup/collection/delivery/transport] | <be> available/ready) at
            <thing:y>""",
        "<things:x> <state> <with> <things:x> <prep> <thing:y>",
        cost=1.2,
    )
    def are_together(self, clause: Clause) -> None:
        if "kind" in clause:
            self.introduces(clause)
        things: list[str | Every] = list(self.names(clause, "x"))
        self.remember(things)
        self.put_all(things, self.when(clause), clause)

    @rule(
        "<with> <things:x> [[<posture>] <there>]",
        "where <things:x> <state>",
        """which is (where <things:x> <state> | the [<earlier>] location/point/position of
            <things:x>)""",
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
        "[over] in/within <thing:city> ,",
        role=Role.LEAD,
        cost=1.6,
    )
    def in_this_city(self, clause: Clause) -> None:
        self._only_describes(clause)
        (self._setting,) = self.names(clause, "city")
        if self.kind_of(self._setting) != "city":
            raise Unclear("It is not clear what is there.")

    @rule("in (another/one | a different | the first/second/third/last/next) city", role=Role.LEAD)
    def in_some_city(self, clause: Clause) -> None:
        self._only_describes(clause)

    @rule(
        "[using/use] [<the>] trucks <carrying> within/inside [<det> | one/each] [own] city/cities",
        "[using/use] [<det>] <aircraft> <carrying> between/across [the] airports/cities",
        role=Role.TAIL,
        cost=1.3,
    )
    def describes_the_world(self, _: Clause) -> None:
        pass

    @rule(
        "<things:x> [,] [<be>] available/ready/used [for <transport>]",
        cost=1.5,
    )
    def are_available(self, clause: Clause) -> None:
        self._only_describes(clause)
        self.subject(clause)

    @rule("return/fly/drive <subject> [from <thing:from>] [back] to <where>")
    def returns(self, clause: Clause) -> None:
        self.goes_to(clause)

    @rule(
        "(as for | regarding/concerning | in terms of | of) (these | <stuffs>) ,",
        role=Role.LEAD,
    )
    def turns_to_a_kind(self, _: Clause) -> None:
        pass

    @rule("with", role=Role.LEAD, cost=0.5)
    def with_follows(self, clause: Clause) -> None:
        pass
