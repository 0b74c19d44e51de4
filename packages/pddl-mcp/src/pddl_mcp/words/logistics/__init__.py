"""From what was said of cities, vehicles and packages to their facts."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from pddl_mcp.words.grammar import Reader, When, plural, stem
from pddl_mcp.words.grammar import words as words
from pddl_mcp.words.logistics import rules
from pddl_mcp.words.logistics.state import NOUNS, VEHICLES, LogisticsState
from pddl_mcp.words.scene import scene_rules, small_talk
from pddl_mcp.words.scene.positions import check_claims, positions
from pddl_mcp.words.scene.state import Every


def facts(state: LogisticsState) -> dict[str, Any]:
    state.guess_kinds()
    for n, each in enumerate(state.placements):
        if isinstance(each.thing, str) and state.kind_of(each.thing) == "place":
            state.placements[n] = replace(each, when=When.START)
    homes = _take_home_cities(state)
    start, goal = positions(state)
    _link_by_number(state, start)
    check_claims(state, start)
    for thing, city in homes:
        if start.get(start.get(thing, "")) != city:
            state.lack(f"It is not said at which place in {city} {thing} starts.")
    of_kind: dict[str | None, dict[str, str]] = defaultdict(dict)
    for thing, where in start.items():
        of_kind[state.kind_of(thing)][thing] = where
        if state.kind_of(thing) in (None, "city"):
            state.lack(f"It is not said whether {thing} is a package, a vehicle or a place.")
    cities: dict[str, list[str]] = {}
    for place, city in of_kind["place"].items():
        cities.setdefault(city, []).append(place)
    _check_stock(state, start)
    airports = [place for place in state.named if state.is_airport(place)]
    if unsaid := [a for a in airports if a not in state.airports]:
        state.assume(f"By their names, these are airports: {', '.join(unsaid)}.")
    for airport in airports:
        if airport not in start:
            state.lack(f"It is not said which city {airport} is in.")
    for sent, flies in state.modes.items():
        for name in set(state.each_of(sent)) & of_kind["package"].keys() & goal.keys():
            ends = {start[name], goal[name]}
            if not (ends <= set(airports) if flies else len(set(map(start.get, ends))) == 1):
                state.lack(f'A way of travel cannot be chosen for {name}. Say "ship".')
    if state.has_small_talk:
        _check_cities(state, cities, airports, set(of_kind["truck"].values()))
    if len(cities) > 1 and not of_kind["airplane"]:
        state.assume("Trucks drive only within their city, and there is no airplane.")
        if not airports:
            state.lack("There are several cities, but no airports or airplanes between them.")
    return {
        "cities": cities,
        "airports": airports,
        "trucks": of_kind["truck"],
        "airplanes": of_kind["airplane"],
        "packages": of_kind["package"],
        "goal": goal,
    }


def _take_home_cities(state: LogisticsState) -> list[tuple[str, str]]:
    """ "Truck t1 is in city c1" gives no place, but has to agree with the one given."""
    homes = {
        each: (each.thing, each.where)
        for each in state.placements
        if isinstance(each.thing, str)
        and each.when is When.START
        and state.kind_of(each.thing) in ("package", *VEHICLES)
        and state.kind_of(each.where) == "city"
    }
    state.placements = [each for each in state.placements if each not in homes]
    return list(homes.values())


def _link_by_number(state: LogisticsState, start: dict[str, str]) -> None:
    """Places that are numbered just as the cities are, and never said to lie otherwise."""
    cities = state.members(Every("city"))
    by_number = {city.removeprefix(stem(city)): city for city in cities}
    series: dict[str, dict[str, str]] = {}
    for place in state.members(Every("place")):
        series.setdefault(stem(place), {})[place] = by_number.get(place[len(stem(place)) :], "")
    links = {place: city for each in series.values() for place, city in each.items()}
    if "" in by_number or any(start.get(place, city) != city for place, city in links.items()):
        return
    for each in series.values():
        unsaid = [place for place in each if place not in start]
        if unsaid and len(cities) > 1 and sorted(each.values()) == sorted(cities):
            state.assume(f"These lie in the city of the same number: {', '.join(unsaid)}.")
            start |= each


def _check_cities(
    state: LogisticsState, cities: dict[str, list[str]], airports: list[str], garages: set[str]
) -> None:
    """Loose prose may have implied these, so that their absence proves nothing."""
    for city, places in cities.items():
        if len(cities) > 1 and set(places).isdisjoint(airports):
            state.lack(f"It is not said which place in {city} is an airport.")
        if len(places) > 1 and garages.isdisjoint(places):
            state.lack(f"No truck is said to start in {city}.")


def _check_stock(state: LogisticsState, start: dict[str, str]) -> None:
    for name in state.named:
        is_a_noun = name in state.nouns.kind and state.kind_of(name) != "place"
        if is_a_noun and len(state.members(Every(name))) > 1:
            state.lack(f"It is not said which {name} is meant.")
        if state.kind_of(name) in VEHICLES and name not in start:
            state.lack(f"It is not said where {name} starts.")
    placed = Counter(map(state.kind_of, start))
    needs_all = any(isinstance(each.thing, Every) for each in state.goals)
    for noun, counted in state.counts.items():
        kind = state.nouns.kind[noun]
        if kind not in ("package", *VEHICLES) or counted == placed[kind]:
            continue
        mismatch = f"{counted} {plural(noun)} are counted, but {placed[kind]} are placed."
        if kind == "package" and not needs_all:
            state.assume(f"{mismatch} The count is ignored: only those in the goal matter.")
        else:
            state.contradict(mismatch)


READER = Reader(
    LogisticsState,
    [*scene_rules(NOUNS), *small_talk.rules_for(NOUNS), rules.RULES],
    facts,
    sample=(
        "City c1 has locations l1 and l2. Truck t1 is at l1. Package p1 is at l2. Ship p1 to l1."
    ),
    signs="city cities town towns airport airports airplane airplanes plane planes truck logistics",
    sure_signs="city cities airport airplane logistics",
)
