"""Rules on whole lists: their legs, their loads and their ends."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, ClassVar

from solver_mcp.expr import Scope, Slot, Stop
from solver_mcp.expr.values import Number, text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Load, Match, Placement, Rule, Tally
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.groups import BoundFields, GroupKey, Range, RangedRule, name_of
from solver_mcp.primitives.groups.wording import bound_in_words
from solver_mcp.primitives.schedule import Leg, as_schedule


class TravelFields(CommonFields):
    expr: Text | None = None


class Travel(Rule):
    name = "travel"
    guide = (
        "Each leg from `a` to `b` costs `expr` (default: `sequence.travel`). `filter` must hold "
        "for the entities at its ends. SOFT by default."
    )
    example: ClassVar[dict[str, Any]] = {"expr": "tables.km[a.attrs.site][b.attrs.site]"}
    Fields = TravelFields
    levels = (Level.SOFT, Level.MEDIUM, Level.HARD)
    needs_sequence = True

    def __init__(self, fields: TravelFields, site: Site) -> None:
        super().__init__(fields, site)
        self.cost = None if fields.expr is None else site.quantity("expr", fields.expr, Scope.LEG)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for leg in as_schedule(placements).legs:
            ends = leg.placements
            counts = leg.time is not None and all(map(self.selects, ends))
            if counts and (amount := self._amount(leg)):
                yield Match(amount, ends, [leg.fact, f"value:{text_of(amount)}"])

    def in_words(self, match: Match) -> str:
        leg = match.facts[0].removeprefix("leg:").replace("->", " to ")
        return f"{match.placements[0][1]['id']} goes from {leg} ({text_of(match.amount)})"

    def _amount(self, leg: Leg) -> Number | None:
        return self.charge(self.cost, leg.bindings) if self.cost else leg.time


def trip_in_words(key: GroupKey) -> str:
    """People count trips from 1."""
    value, *trip = key
    return ", ".join([str(value), *(f"trip {int(str(each)) + 1}" for each in trip)])


class RunningSumFields(BoundFields):
    sum_expr: Text
    preload: Text | None = None


class RunningSum(RangedRule):
    name = "running_sum"
    guide = (
        "The load on board. A list departs with the sum of its entities' `preload` (default 0) "
        "and adds `sumExpr` at each stop. What it is under `min` or over `max` costs at departure "
        "and after each stop. With `sequence.reload`, each trip starts afresh."
    )
    example: ClassVar[dict[str, Any]] = {
        "preload": "entity.attrs.drop",
        "sumExpr": "entity.attrs.collect - entity.attrs.drop",
        "max": "value.attrs.capacity",
    }
    Fields = RunningSumFields
    bound_scope = Scope.VALUE
    needs_sequence = True

    def __init__(self, fields: RunningSumFields, site: Site) -> None:
        super().__init__(fields, site)
        self.change = site.quantity("sumExpr", fields.sum_expr)
        self.preload = None if fields.preload is None else site.quantity("preload", fields.preload)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, limits, stops, loads in self._load_profiles(placements):
            for stop, load in zip([None, *stops], loads, strict=True):
                if excess := limits.excess(load):
                    facts = [f"group:{name_of(key)}", f"value:{text_of(load)}"]
                    tally = Tally(key, load, *limits)
                    if stop:
                        yield Match(excess, [stop], facts, tally=tally)
                    else:
                        yield Match(excess, facts=["departure", *facts], tally=tally)

    def in_words(self, match: Match) -> str:
        tally = match.tally
        assert tally
        when = f"after {match.placements[0][0]['id']}" if match.placements else "at departure"
        load = f"{trip_in_words(tally.group)} carries {text_of(tally.total)}"
        return f"{load} {when}{bound_in_words(tally)}"

    def placements_in(
        self, matches: Sequence[Match], placements: Sequence[Placement]
    ) -> list[Placement]:
        """At departure, all that the list carries."""
        departing = {fact for match in matches if not match.placements for fact in match.facts}
        profiles = self._load_profiles(placements)
        aboard = (
            x
            for key, _, stops, _ in profiles
            if f"group:{name_of(key)}" in departing
            for x in stops
        )
        return [*super().placements_in(matches, placements), *aboard]

    def loads(self, placements: Sequence[Placement]) -> Iterator[Load]:
        """Each list's peak, or its lowest where that is further out or there is no `max`."""
        for key, limits, _, loads in self._load_profiles(placements):
            extremes = sorted([min(loads), max(loads)], reverse=limits.high is not None)
            yield Load(name_of(key), max(extremes, key=limits.excess), *limits, key)

    def _load_profiles(
        self, placements: Sequence[Placement]
    ) -> Iterator[tuple[GroupKey, Range, list[Placement], list[Number]]]:
        """Each trip's key, bounds and stops, and the load at departure and after each stop."""
        routes = as_schedule(placements).routes
        for owner, trip, has_others in (
            (x.owner, y, x.stops[-1].trip) for x in routes for y in x.trips()
        ):
            stops: list[Placement] = list(filter(self.selects, ((x, owner) for x in trip)))
            if stops:
                limits = self.range_of((owner["id"],), stops)
                preload = sum(map(self.preload.number, stops)) if self.preload else 0
                loads = accumulate(map(self.change.number, stops), initial=preload)
                yield (
                    (owner["id"], trip[0].trip) if has_others else (owner["id"],),
                    limits,
                    stops,
                    list(loads),
                )


class Makespan(Rule):
    name = "makespan"
    guide = (
        "Costs the latest `value.end`, or 0 if that is negative; an empty list ends when it "
        "starts. With a `filter` that reads `entity`, it is the latest end of those entities. "
        "SOFT by default, never HARD."
    )
    example: ClassVar[dict[str, Any]] = {}
    Fields = CommonFields
    levels = (Level.SOFT, Level.MEDIUM)
    needs_sequence = True

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        routes = as_schedule(placements).routes
        ends: list[tuple[Stop, Stop]]
        if self.of_stops:
            ends = [(x, r.owner) for r in routes for x in r.stops if self.selects((x, r.owner))]
        else:
            ends = [(x.owner, x.owner) for x in routes if self.selects((None, x.owner))]
        if ends and (last := max(ends, key=lambda each: each[0].end))[0].end > 0:
            facts = [f"group:{last[1]['id']}", f"value:{text_of(last[0].end)}"]
            yield Match(last[0].end, [last] if self.of_stops else [], facts)

    @property
    def of_stops(self) -> bool:
        return self.filter is not None and Slot.A in self.filter.tree.variables
