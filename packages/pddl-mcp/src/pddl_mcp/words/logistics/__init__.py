"""From what was said of cities, vehicles and packages to their facts."""

from collections import Counter
from dataclasses import replace
from typing import Any

from pddl_mcp.words.grammar.lexicon import plural, words
from pddl_mcp.words.grammar.names import stem
from pddl_mcp.words.grammar.reader import When
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.logistics.cities import CityReader
from pddl_mcp.words.logistics.kinds import VEHICLES


class LogisticsReader(CityReader):
    sample = (
        "City c1 has locations l1 and l2. Truck t1 is at l1. Package p1 is at l2. Ship p1 to l1."
    )
    signs = words(
        "city cities town towns airport airports airplane airplanes plane planes logistics"
    )
    sure_signs = words("city cities airport airplane logistics")

    def facts(self) -> dict[str, Any]:
        self._guess_kinds()
        is_geography = [
            isinstance(p.thing, str) and self.kind_of(p.thing) == "place" for p in self.placements
        ]
        self.placements = [
            replace(p, when=When.START) if fixed else p
            for p, fixed in zip(self.placements, is_geography, strict=True)
        ]
        homes = self._take_home_cities()
        start, goal = self.positions()
        self._link_by_number(start)
        for thing, city in homes:
            if start.get(start.get(thing, "")) != city:
                self.lack(f"It is not said at which place in {city} {thing} starts.")
        of_kind: dict[str | None, dict[str, str]] = {
            kind: {} for kind in ("place", "package", *VEHICLES)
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

    def _take_home_cities(self) -> list[tuple[str, str]]:
        """ "Truck t1 is in city c1" gives no place, but has to agree with the one given."""
        homes = {
            each: (each.thing, each.where)
            for each in self.placements
            if isinstance(each.thing, str)
            and each.when is When.START
            and self.kind_of(each.thing) in ("package", *VEHICLES)
            and self.kind_of(each.where) == "city"
        }
        self.placements = [each for each in self.placements if each not in homes]
        return list(homes.values())

    def _link_by_number(self, start: dict[str, str]) -> None:
        """Places that are numbered just as the cities are, and never said to lie otherwise."""
        cities = self.members(Every("city"))
        by_number = {city.removeprefix(stem(city)): city for city in cities}
        series: dict[str, dict[str, str]] = {}
        for place in self.members(Every("place")):
            series.setdefault(stem(place), {})[place] = by_number.get(place[len(stem(place)) :], "")
        links = {place: city for each in series.values() for place, city in each.items()}
        if "" in by_number or any(start.get(place, city) != city for place, city in links.items()):
            return
        for each in series.values():
            unsaid = [place for place in each if place not in start]
            if unsaid and len(cities) > 1 and sorted(each.values()) == sorted(cities):
                self.assume(f"These lie in the city of the same number: {', '.join(unsaid)}.")
                start |= each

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
            if self.kind_of(name) in VEHICLES and name not in start:
                self.lack(f"It is not said where {name} starts.")
        placed = Counter(map(self.kind_of, start))
        needs_all = any(isinstance(p.thing, Every) and p.when is When.GOAL for p in self.placements)
        for noun, counted in self.counts.items():
            kind = self.nouns.kind[noun]
            if kind not in ("package", *VEHICLES) or counted == placed[kind]:
                continue
            mismatch = f"{counted} {plural(noun)} are counted, but {placed[kind]} are placed."
            if kind == "package" and not needs_all:
                self.assume(f"{mismatch} The count is ignored: only those in the goal matter.")
            else:
                self.contradict(mismatch)
