"""What kind of thing a name is: a package, a vehicle, a place or a city."""

import re
from collections.abc import Iterable

from pddl_mcp.words.grammar import Clause, Cue, Mention, Nouns, Unclear, When, stem
from pddl_mcp.words.grammar.lexicon import STAYING, VERBS
from pddl_mcp.words.scene.state import Every, Scene

NOUNS = Nouns(
    f"{VERBS} network scenario system fleet",
    package="package parcel crate box shipment container object item letter pallet",
    truck="truck van lorry",
    airplane="airplane plane aeroplane aircraft jet",
    city="city town",
    airport="airport airfield",
    place="location position place depot warehouse office site station shop store factory port",
)
ABBREVIATIONS = {
    **dict.fromkeys(["obj", "pkg", "pack"], "package"),
    **dict.fromkeys(["tru", "trk"], "truck"),
    **dict.fromkeys(["pos", "loc"], "place"),
    "apn": "airplane",
    "apt": "airport",
    "cit": "city",
}
_IN_A_CITY = re.compile(r"city\d+-\d+")
_PLACES = ("place", "airport")
VEHICLES = ("truck", "airplane")


class LogisticsState(Scene):
    nouns, cargo = NOUNS, "package"
    vehicles = frozenset(form for form in NOUNS.forms if NOUNS.kind_of(form) in VEHICLES)

    def __init__(self) -> None:
        super().__init__()
        self.airports: dict[str, None] = {}
        self._guesses: dict[str, str] = {}
        self.spot: list[str] = []
        self.cities: list[str] = []
        """Those named last."""
        self.setting: str | None = None
        """The city of "In c1, ...", until a place in it is named."""
        self._met: list[str] = []
        self.modes: dict[str | Every, bool] = {}
        """Whether each thing is to go by air alone, or else by road alone."""
        self._last_named: list[str] = []

    def name_of(self, mention: Mention) -> str:
        if mention.noun and not (mention.label or mention.modifier):
            kind = self.nouns.kind[mention.noun]
            alike = [name for name in self.symbols.nouns if self.symbols.kind(name) == kind]
            if kind in _PLACES and mention.noun not in ("location", "position", "place", "airport"):
                alike = [name for name in alike if self.symbols.nouns[name] == mention.noun]
            if (kind in _PLACES and set(alike) - {mention.noun}) or len(alike) > 1:
                raise Unclear(f"It does not say which {mention.noun}.")
            if alike:
                return alike[0]
        name = super().name_of(mention)
        if self.nouns.kind.get(mention.noun) == "airport":
            self.airports[name] = None
        return name

    def declare(self, names: Iterable[str], kind: str) -> None:
        names = list(names)
        if kind == "airport":
            self.airports |= dict.fromkeys(names)
        super().declare(names, "place" if kind == "airport" else kind)

    def kind_of(self, name: str) -> str | None:
        if _IN_A_CITY.fullmatch(name) and name not in self.kinds:
            return "place"
        kind = super().kind_of(name) or self._guesses.get(name) or ABBREVIATIONS.get(stem(name))
        return "place" if kind == "airport" else kind

    def members(self, every: Every) -> list[str]:
        if self.nouns.kind.get(every.noun) == "airport":
            return [name for name in self.named if self.is_airport(name)]
        kind = self.nouns.kind.get(every.noun, "package")
        return [name for name in self.named if self.kind_of(name) == kind]

    def count(self, noun: str, number: int) -> None:
        if self.nouns.kind[noun] in VEHICLES or noun not in self.counts:
            super().count(noun, number)

    def is_airport(self, name: str) -> bool:
        by_stem = self.nouns.kind.get(stem(name)) or ABBREVIATIONS.get(stem(name))
        return name in self.airports or "airport" in (self.symbols.kind(name), by_stem)

    def guess_kinds(self) -> None:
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

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal and (cues != {Cue.LAST} or self.has_command):
            super().in_this_manner(cues)
        if self.is_in_goal:
            self.assume("Packages may arrive in any order.")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        stays = when is When.GOAL and clause.says(*STAYING)
        if stays and any(self.kind_of(name) in VEHICLES for name in self.each_of(thing)):
            raise Unclear('A vehicle cannot be made to stay put. Say where it "should end".')
        if when is When.GOAL and clause.says("drive", "driven", "fly", "flown"):
            self.modes[thing] = clause.says("fly", "flown")
        super().put(thing, where, when, clause)

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        super().put_all(things, when, clause)
        self.spot, self.spot_time = self.names(clause, "y"), when
        if self.setting and len(self.spot) == 1:
            self.put(self.spot[0], self.setting, When.START, clause)
        self.setting, self._met = None, []

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self.setting, self._met = None, []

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
            self.cities = names

    def link(self, places: list[str | Every], cities: list[str], clause: Clause) -> None:
        if len(cities) not in (1, len(places)):
            raise Unclear(f"It pairs {len(places)} places with {len(cities)} cities.")
        for n, place in enumerate(places):
            self.put(place, cities[n % len(cities)], When.START, clause)

    def pair_off(self, names: list[str], clause: Clause) -> None:
        kinds = {self.kind_of(name) for name in names}
        earlier = [each for each in self._last_named if self.kind_of(each) != "city"]
        if kinds == {"city"} and len(earlier) == len(names):
            self.link(list(earlier), names, clause)
        elif kinds == {"place"} and len(self.cities) == len(names):
            self.link(list(names), self.cities, clause)
        else:
            super().pair_off(names, clause)
