"""What kind of thing a name is: a package, a vehicle, a place or a city."""

import re
from collections.abc import Iterable

from pddl_mcp.words.grammar.lexicon import VERBS, plural
from pddl_mcp.words.grammar.names import Mention, Nouns, stem
from pddl_mcp.words.grammar.patterns import Captures
from pddl_mcp.words.grammar.prose import ProseReader
from pddl_mcp.words.grammar.reader import Unclear
from pddl_mcp.words.grammar.references import Every

_NOUNS = Nouns(
    f"{VERBS} network scenario system fleet",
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
VEHICLES = ("truck", "airplane")


def _kind_by_words(mention: Mention) -> str | None:
    return _NOUNS.kind.get(mention.noun) or _ABBREVIATIONS.get(stem(mention.label))


class KindReader(ProseReader):
    nouns, cargo = _NOUNS, "package"
    vehicles = frozenset(
        form
        for noun, kind in _NOUNS.kind.items()
        if kind in VEHICLES
        for form in (noun, plural(noun))
    )

    idioms = """loading and unloading, load and unload, driving and flying, to do so"""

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
        kinds = {(label, _kind_by_words(m)) for label, m in captures if isinstance(m, Mention)}
        misfits |= {("y", "city"), ("x", "package")} <= kinds
        said = _NOUNS.kind.get(dict(captures).get("kind") or dict(captures).get("every", ""))
        misnames = said == "airport" and ("x", "place") in kinds
        return super().surcharge(captures) + 2 * misfits + 2 * misnames

    def __init__(self) -> None:
        super().__init__()
        self._airports: dict[str, None] = {}
        self._guesses: dict[str, str] = {}

    def name_of(self, mention: Mention) -> str:
        if mention.noun and not (mention.label or mention.modifier):
            kind = self.nouns.kind[mention.noun]
            alike = [name for name in self.register.nouns if self.register.kind(name) == kind]
            if kind in _PLACES and mention.noun not in ("location", "position", "place", "airport"):
                alike = [name for name in alike if self.register.nouns[name] == mention.noun]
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
        if self.nouns.kind[noun] in VEHICLES or noun not in self.counts:
            super().count(noun, number)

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
