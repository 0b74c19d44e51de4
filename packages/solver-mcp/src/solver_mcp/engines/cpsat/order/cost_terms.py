"""What each ordered term costs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, assert_never

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import (
    NOTHING,
    TRUE,
    Quantity,
    Unencodable,
    hull,
    total,
)
from solver_mcp.engines.cpsat.order.variables import Binding, OrderVariables
from solver_mcp.model.formulas import TOTAL, Formula, Lookup, excess_of
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    OrderTerm,
    PairCosts,
    StopCosts,
    Waits,
)


class CostTerm(NamedTuple):
    applies: Quantity
    amount: Quantity


def cost_terms(term: OrderTerm, variables: OrderVariables) -> Iterator[CostTerm]:
    match term:
        case StopCosts(amount):
            for entity in variables.members.placeable:
                yield CostTerm(
                    variables.members.placed[entity],
                    variables.compute(amount, variables.stop(entity)),
                )
        case LegCosts(amount):
            for leg in variables.travelled():
                yield CostTerm(leg.taken, variables.compute(amount, variables.leg(leg)))
        case PairCosts():
            yield from _pairs(term, variables)
        case ListCosts(per_trip=True) if variables.trips:
            for entity, binding in _trip_totals(variables, term.selected, term.summand).items():
                yield CostTerm(
                    variables.trips.heads[entity], variables.compute(term.amount, binding)
                )
        case ListCosts():
            for owner in variables.members.lists:
                binding = _totals(variables, owner, term.selected, term.summand)
                yield CostTerm(TRUE, variables.compute(term.amount, binding))
        case Loads():
            yield from _loads(term, variables)
        case Latest():
            yield CostTerm(TRUE, _latest(term, variables))
        case Waits() | Meetings() | DueBreaks():
            pass  # the timeline admits no order that breaks them
        case Opaque(reason):
            raise Unencodable(reason)
        case _:
            assert_never(term)


def cost_of(term: OrderTerm, variables: OrderVariables) -> Quantity:
    parts = [variables.arithmetic.choose(*part) for part in cost_terms(term, variables)]
    cost = total(parts)
    if isinstance(term, LegCosts) and cost.error:
        most_legs = len(variables.members.placeable) + min(
            len(variables.members.placeable), len(variables.members.lists)
        )
        most_legs = 2 * len(variables.members.placeable) if variables.trips else most_legs
        return replace(cost, error=most_legs * max(part.error for part in parts))
    return cost


def _pairs(term: PairCosts, variables: OrderVariables) -> Iterator[CostTerm]:
    for first, second in np.column_stack([term.first, term.second]).tolist():
        one, other = variables.members.placed[first], variables.members.placed[second]
        if one.high and other.high:
            amount = variables.compute(term.amount, variables.pair(first, second))
            yield CostTerm(variables.arithmetic.choose(one, other), amount)
        if term.alone:
            yield CostTerm(variables.arithmetic.choose(one, ~other, other), TRUE.times(term.alone))


def _totals(variables: OrderVariables, owner: int, selected: Formula, summand: Formula) -> Binding:
    counted, amounts, choose = [], [], variables.arithmetic.choose
    for entity, on in variables.members.of(owner).items():
        binding = variables.stop(entity, owner)
        counted.append(choose(on, variables.compute(selected, binding)))
        amounts.append(choose(counted[-1], variables.compute(summand, binding)))
    return variables.whole(owner, total(counted), total(amounts))


def _trip_totals(
    variables: OrderVariables, selected: Formula, summand: Formula
) -> dict[int, Binding]:
    """For each entity, as the first of its trip."""
    assert variables.trips
    stops = {entity: variables.stop(entity) for entity in variables.members.placeable}
    counted = {x: variables.compute(selected, stop) for x, stop in stops.items()}
    amounts = {
        x: variables.arithmetic.choose(counted[x], variables.compute(summand, stop))
        for x, stop in stops.items()
    }
    counts, totals = variables.trips.onward(counted), variables.trips.onward(amounts)
    return {x: replace(stop, count=counts[x], total=totals[x]) for x, stop in stops.items()}


def _loads(term: Loads, variables: OrderVariables) -> Iterator[CostTerm]:
    arithmetic, members = variables.arithmetic, variables.members
    excess = excess_of(TOTAL, term.low, term.high)
    if trips := variables.trips:
        departures = _trip_totals(variables, term.selected, term.preload)
    else:
        departures = {x: _totals(variables, x, term.selected, term.preload) for x in members.lists}
    preloads = {}
    """By owner or, with trips, by a trip's first entity."""
    for node, binding in departures.items():
        preloads[node] = arithmetic.within(binding.total)
        arithmetic.equate(preloads[node], binding.total)
        amount = variables.compute(excess, replace(binding, total=preloads[node]))
        departs = trips.heads[node] if trips else TRUE
        yield CostTerm(arithmetic.choose(departs, arithmetic.less(NOTHING, binding.count)), amount)
    if not preloads:
        return
    selected = {x: variables.compute(term.selected, variables.stop(x)) for x in members.placeable}
    changes = {
        x: arithmetic.choose(selected[x], variables.compute(term.change, variables.stop(x)))
        for x in members.placeable
    }
    extent = total([hull(preloads.values()), *(hull((x, NOTHING)) for x in changes.values())])
    loads = {entity: arithmetic.within(extent) for entity in members.placeable}
    for origin, target, taken, _ in variables.travelled():
        if target in changes:
            before = loads[origin] if origin in loads else preloads[target if trips else origin]
            arithmetic.equate(loads[target], before + changes[target], taken)
    for entity in members.placeable:
        amount = variables.compute(excess, replace(variables.stop(entity), total=loads[entity]))
        yield CostTerm(arithmetic.choose(members.placed[entity], selected[entity]), amount)


def _latest(term: Latest, variables: OrderVariables) -> Quantity:
    members, choose = variables.members, variables.arithmetic.choose
    is_plain = isinstance(term.selected, Lookup) and term.selected.is_always(1)
    ends = [NOTHING]
    if term.of_stops or (is_plain and not (variables.circuits and variables.timing.closed)):
        for entity in members.placeable:
            counts = choose(
                members.placed[entity], variables.compute(term.selected, variables.stop(entity))
            )
            ends.append(choose(counts, variables.ends[entity]))
        ends += [] if term.of_stops else [variables.starts[owner] for owner in members.lists]
    else:
        for owner in members.lists:
            ends.append(
                choose(
                    variables.compute(term.selected, variables.whole(owner)), variables.ends[owner]
                )
            )
    return variables.arithmetic.greatest(ends)
