"""Logistics, in words."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pddl_mcp.grammar.lexicon import plural, words
from pddl_mcp.grammar.names import Mention, Nouns, stem
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.patterns import Captures
from pddl_mcp.grammar.prose import ProseReader
from pddl_mcp.grammar.reader import Unclear, When, rule
from pddl_mcp.grammar.scene import VERBS, Every
from pddl_mcp.grammar.tokens import Cue

_NOUNS = Nouns(
    VERBS,
    package="package parcel crate box shipment container object item letter pallet",
    truck="truck van lorry",
    airplane="airplane plane aeroplane aircraft jet",
    city="city town",
    airport="airport airfield",
    place="location position place depot warehouse office site station shop store factory port",
)
_ABBREVIATIONS = {
    **dict.fromkeys(["obj", "pkg", "pack"], "package"),
    **dict.fromkeys(["tru", "trk"], "truck"),
    **dict.fromkeys(["pos", "loc"], "place"),
    "apn": "airplane",
    "apt": "airport",
    "cit": "city",
}
_IN_A_CITY = re.compile(r"city\d+-\d+")
_PLACES = ("place", "airport")
_VEHICLES = ("truck", "airplane")


def _kind_by_words(mention: Mention) -> str | None:
    return _NOUNS.kind.get(mention.noun) or _ABBREVIATIONS.get(stem(mention.label))


class LogisticsReader(ProseReader):
    signs = words(
        "city cities town towns airport airports airplane airplanes plane planes logistics"
    )
    nouns, cargo = _NOUNS, "package"
    vehicles = frozenset(
        form
        for noun, kind in _NOUNS.kind.items()
        if kind in _VEHICLES
        for form in (noun, plural(noun))
    )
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

    @classmethod
    def surcharge(cls, captures: Captures) -> float:
        """A package is no place to be at, and a city is not inside anything."""
        unlikely = {"y": "package", "x": "city"}
        misfits = "kind" not in dict(captures) and any(
            isinstance(value, Mention)
            and label in unlikely
            and _kind_by_words(value) == unlikely[label]
            for label, value in captures
        )
        return super().surcharge(captures) + 2 * misfits

    def __init__(self) -> None:
        super().__init__()
        self._airports: dict[str, None] = {}
        self._guesses: dict[str, str] = {}
        self._spot: list[str] = []

    def name_of(self, mention: Mention) -> str:
        if mention.noun and not (mention.label or mention.modifier):
            kind = self.nouns.kind[mention.noun]
            alike = [name for name in self.register.nouns if self.register.kind(name) == kind]
            if (kind in _PLACES and set(alike) - {mention.noun}) or len(alike) > 1:
                raise Unclear(f"It does not say which {mention.noun}.")
            if alike:
                return alike[0]
        name = super().name_of(mention)
        if self.nouns.kind.get(mention.noun) == "airport":
            self._airports[name] = None
        return name

    def declare(self, names: Iterable[str], kind: str) -> None:
        names = list(names)
        if kind == "airport":
            self._airports |= dict.fromkeys(names)
        super().declare(names, "place" if kind == "airport" else kind)

    def kind_of(self, name: str) -> str | None:
        if _IN_A_CITY.fullmatch(name) and name not in self.kinds:
            return "place"
        kind = super().kind_of(name) or self._guesses.get(name) or _ABBREVIATIONS.get(stem(name))
        return "place" if kind == "airport" else kind

    def members(self, every: Every) -> list[str]:
        if self.nouns.kind.get(every.noun) == "airport":
            return [name for name in self.named if self._is_airport(name)]
        kind = self.nouns.kind.get(every.noun, "package")
        return [name for name in self.named if self.kind_of(name) == kind]

    def count(self, noun: str, number: int) -> None:
        if self.nouns.kind[noun] in _VEHICLES or noun not in self.counts:
            super().count(noun, number)

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal and Cue.ORDER in cues:
            super().in_this_manner(cues)
        if self.is_in_goal:
            self.assume("Packages may travel together, and arrive in any order.")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        if when is When.GOAL and clause.says("stay", "stays", "remain", "remains", "keep", "left"):
            names = [thing] if isinstance(thing, str) else self.members(thing)
            if any(self.kind_of(name) in _VEHICLES for name in names):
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

    def _is_airport(self, name: str) -> bool:
        hints = (
            self.register.kind(name),
            self.nouns.kind.get(stem(name)),
            _ABBREVIATIONS.get(stem(name)),
        )
        return name in self._airports or "airport" in hints

    def _guess_kinds(self) -> None:
        """Names with one stem are of one kind; what is in a city is a place, and the reverse."""
        pairs = [(p.thing, p.where, p.when) for p in self.placements if isinstance(p.thing, str)]
        by_stem = {stem(n): k for n in self.named if (k := self.kind_of(n)) and stem(n) != n}
        for name in self.named:
            if not self.kind_of(name) and stem(name) != name and stem(name) in by_stem:
                self._guesses[name] = by_stem[stem(name)]
        for thing, where, _ in pairs:
            if self.kind_of(thing) == "place" and not self.kind_of(where):
                self._guesses[where] = "city"
        for thing, where, _ in pairs:
            if self.kind_of(where) == "city" and not self.kind_of(thing):
                self._guesses[thing] = "place"

    def facts(self) -> dict[str, Any]:
        self._guess_kinds()
        is_geography = [
            isinstance(p.thing, str) and self.kind_of(p.thing) == "place" for p in self.placements
        ]
        self.placements = [
            replace(p, when=When.START) if fixed else p
            for p, fixed in zip(self.placements, is_geography, strict=True)
        ]
        start, goal = self.positions()
        of_kind: dict[str | None, dict[str, str]] = {
            kind: {} for kind in ("place", "package", *_VEHICLES)
        }
        for thing, where in start.items():
            if self.kind_of(thing) in of_kind:
                of_kind[self.kind_of(thing)][thing] = where
            else:
                self.lack(f"It is not said whether {thing} is a package, a vehicle or a place.")
        cities: dict[str, list[str]] = {}
        for place, city in of_kind["place"].items():
            cities.setdefault(city, []).append(place)
        self._check_stock(start)
        airports = [place for place in self.named if self._is_airport(place)]
        if unsaid := [a for a in airports if a not in self._airports]:
            self.assume(f"By their names, these are airports: {', '.join(unsaid)}.")
        for airport in airports:
            if airport not in start:
                self.lack(f"It is not said which city {airport} is in.")
        if self.has_chatted:
            self._check_cities(cities, airports, set(of_kind["truck"].values()))
        if len(cities) > 1 and not of_kind["airplane"]:
            self.assume("Trucks drive only within their city, and there is no airplane.")
            if not airports:
                self.lack("There are several cities, but no airports or airplanes between them.")
        return {
            "cities": cities,
            "airports": airports,
            "trucks": of_kind["truck"],
            "airplanes": of_kind["airplane"],
            "packages": of_kind["package"],
            "goal": goal,
        }

    def _check_cities(
        self, cities: dict[str, list[str]], airports: list[str], garages: set[str]
    ) -> None:
        """Loose prose may have implied these, so that their absence proves nothing."""
        for city, places in cities.items():
            if len(cities) > 1 and set(places).isdisjoint(airports):
                self.lack(f"It is not said which place in {city} is an airport.")
            if len(places) > 1 and garages.isdisjoint(places):
                self.lack(f"No truck is said to start in {city}.")

    def _check_stock(self, start: dict[str, str]) -> None:
        for name in self.named:
            if (
                name in self.nouns.kind
                and len(self.members(Every(name))) > 1
                and self.kind_of(name) != "place"
            ):
                self.lack(f"It is not said which {name} is meant.")
            if self.kind_of(name) in _VEHICLES and name not in start:
                self.lack(f"It is not said where {name} starts.")
        placed = Counter(map(self.kind_of, start))
        needs_all = any(isinstance(p.thing, Every) and p.when is When.GOAL for p in self.placements)
        for noun, counted in self.counts.items():
            kind = self.nouns.kind[noun]
            if kind not in ("package", *_VEHICLES) or counted == placed[kind]:
                continue
            mismatch = f"{counted} {plural(noun)} are counted, but {placed[kind]} are placed."
            if kind == "package" and not needs_all:
                self.assume(f"{mismatch} The count is ignored: only those in the goal matter.")
            else:
                self.contradict(mismatch)
