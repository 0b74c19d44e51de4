"""Costs of legs, loads and the latest end, and the rules that `sequence` implies."""

import math
from collections.abc import Callable

from solver_mcp.expr import ENTITIES, VALUES
from solver_mcp.expr.values import Number
from solver_mcp.model.formulas import ONE, ZERO, Fact, Formula, Reading, Who, apply
from solver_mcp.model.order import DueBreaks, Latest, LegCosts, Loads, StopCosts
from solver_mcp.model.tabulation import tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.clock.past import Past
from solver_mcp.primitives.groups.lowering import limits_by_value
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.primitives.routes import Makespan, RunningSum, Travel
from solver_mcp.primitives.routes.implicit import (
    MissedBreaks,
    MissedWindows,
    NullDuration,
    NullTravel,
    TooLateToJoin,
    TooManyTrips,
)


@lower_order.register
def _leg_costs(rule: Travel, translator: Translator) -> LegCosts:
    legs = translator.on_legs()
    amount = legs.number(rule.cost) if rule.cost else translator.travel
    if rule.filter and rule.filter.slots & ENTITIES:
        for who, test in ((Who.A, rule.filter), (Who.B, rule.filter.turned())):
            amount = apply("if", apply("||", legs.is_owner(who), legs.truth(test)), amount, ZERO)
    else:
        amount = apply("if", legs.truth(rule.filter), amount, ZERO)
    return LegCosts(apply("if", legs.is_null(translator.travel), ZERO, amount))


@lower_order.register
def _loads(rule: RunningSum, translator: Translator) -> Loads:
    may_hold = rule.filter.may_hold_given(VALUES) if rule.filter else bool
    chosen = [may_hold((None, value)) for value in rule.data.values]
    return Loads(
        translator.truth(rule.filter),
        translator.number(rule.preload) if rule.preload else ZERO,
        translator.number(rule.change),
        *limits_by_value(rule, chosen, translator),
    )


@lower_order.register
def _latest(rule: Makespan, translator: Translator) -> Latest:
    return Latest(translator.truth(rule.filter), rule.of_stops)


@lower_order.register
def _null_duration(rule: NullDuration, translator: Translator) -> StopCosts:
    return StopCosts(translator.is_null(translator.duration))


@lower_order.register
def _null_travel(rule: NullTravel, translator: Translator) -> LegCosts:
    return LegCosts(translator.on_legs().is_null(translator.travel))


@lower_order.register
def _missed_windows(rule: MissedWindows, translator: Translator) -> StopCosts:
    table = tabulate_placements(rule.data, [rule.clock.windows], rule.clock.windows_of)
    closes = translator.by_placement(table, lambda x: 0 if x[-1][1] == math.inf else x[-1][1])
    applies: Formula = translator.by_placement(table, lambda x: int(x[-1][1] < math.inf))
    if begun := {name for past in rule.clock.pasts for name in past.work}:
        is_free = translator.by_entity([int(x["id"] not in begun) for x in rule.data.entities])
        applies = apply("&&", applies, is_free)
    return StopCosts(apply("&&", applies, apply("<", closes, Reading(Who.A, Fact.START))))


@lower_order.register
def _missed_breaks(rule: MissedBreaks, translator: Translator) -> DueBreaks:
    return DueBreaks()


@lower_order.register
def _too_many_trips(rule: TooManyTrips, translator: Translator) -> StopCosts:
    most = [rule.clock.max_trips_of((None, x)) or translator.entities for x in rule.data.values]
    return StopCosts(apply("<=", translator.by_value(most), Reading(Who.A, Fact.TRIP)))


@lower_order.register
def _kept_past(rule: TooLateToJoin, translator: Translator) -> StopCosts:
    """It also holds the frozen entities to their places, as the checker does by other means."""
    clock, entities = rule.clock, rule.data.entities
    found = {name: (past, x) for past in clock.pasts for x, name in enumerate(past.stops)}

    def frozen(read: Callable[[Past, int], Number]) -> Formula:
        return translator.by_entity(
            [read(*found[x["id"]]) if x["id"] in found else 0 for x in entities]
        )

    def by_list(read: Callable[[Past], Number]) -> Formula:
        return translator.by_value([read(past) if past.stops else 0 for past in clock.pasts])

    trip = Reading(Who.A, Fact.TRIP) if clock.reloads else ZERO
    in_place = apply("==", Reading(Who.A, Fact.INDEX), frozen(lambda _, x: x))
    on_trip = apply("==", trip, frozen(lambda past, x: past.trips[x]))
    start = frozen(lambda past, x: past.work.get(past.stops[x], (0, 0))[0])
    has_begun = frozen(lambda past, x: int(past.stops[x] in past.work))
    in_time = apply("if", has_begun, apply("<=", Reading(Who.A, Fact.START), start), ONE)
    is_shut = by_list(lambda past: int(past.return_step is not None))
    if clock.release:
        release = translator.number(clock.release)
        is_after = apply("<", by_list(lambda past: past.trip_start), release)
        is_shut = apply("||", is_shut, apply("if", translator.is_null(release), ZERO, is_after))
    joins = apply(
        "&&", by_list(lambda _: 1), is_shut, apply("<=", trip, by_list(lambda x: x.trips[-1]))
    )
    moved = apply("!", apply("&&", in_place, on_trip, in_time))
    return StopCosts(apply("if", frozen(lambda *_: 1), moved, joins))
