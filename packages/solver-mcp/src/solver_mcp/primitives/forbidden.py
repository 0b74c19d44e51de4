"""The rules that a null `duration` or `travel` stands for."""

from collections.abc import Iterator, Sequence

from solver_mcp.model.order import LegCosts, StopCosts
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site
from solver_mcp.primitives.timetable import Clock, as_timetable


class _NullForbids(Rule):
    needs_sequence = is_implicit = True


class _NullDuration(_NullForbids):
    name = "sequence.duration"

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for placement in as_timetable(placements).without_duration:
            yield Match(1, [placement], ["duration:null"])

    def lower_order(self, translator: Translator) -> StopCosts:
        return StopCosts(translator.is_null(translator.duration))


class _NullTravel(_NullForbids):
    name = "sequence.travel"

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for leg in as_timetable(placements).legs:
            if leg.time is None:
                yield Match(1, leg.placements, [leg.fact, "travel:null"])

    def lower_order(self, translator: Translator) -> LegCosts:
        return LegCosts(translator.on_legs().is_null(translator.travel))


def implicit_rules(clock: Clock, site: Site) -> list[Rule]:
    given = [(_NullDuration, clock.duration), (_NullTravel, clock.travel)]
    return [
        kind(CommonFields(id=kind.name, type=kind.name), Site(kind.name, kind.name, site.data))
        for kind, expression in given
        if expression
    ]
