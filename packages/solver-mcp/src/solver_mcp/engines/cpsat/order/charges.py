"""What each ordered term costs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import (
    NOTHING,
    TRUE,
    Quantity,
    Unencodable,
    hull,
    total,
)
from solver_mcp.engines.cpsat.order.stage import Scene, Stage
from solver_mcp.model.formulas import TOTAL, Formula, Lookup, excess_of
from solver_mcp.model.order import (
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Opaque,
    OrderTerm,
    PairCosts,
    StopCosts,
    Waits,
)


class Charge(NamedTuple):
    applies: Quantity
    amount: Quantity


def charges(term: OrderTerm, stage: Stage) -> Iterator[Charge]:
    match term:
        case StopCosts(amount):
            for entity in stage.seats.cast:
                yield Charge(stage.seats.placed[entity], stage.compute(amount, stage.stop(entity)))
        case LegCosts(amount):
            for leg in stage.travelled():
                yield Charge(leg.taken, stage.compute(amount, stage.leg(leg)))
        case PairCosts():
            yield from _pairs(term, stage)
        case ListCosts():
            for owner in stage.seats.lists:
                scene = _totals(stage, owner, term.selected, term.summand)
                yield Charge(TRUE, stage.compute(term.amount, scene))
        case Loads():
            yield from _loads(term, stage)
        case Latest():
            yield Charge(TRUE, _latest(term, stage))
        case Waits():
            pass  # the timeline admits no order that breaks them
        case Opaque(reason):
            raise Unencodable(reason)


def cost_of(term: OrderTerm, stage: Stage) -> Quantity:
    parts = [stage.arithmetic.choose(*charge) for charge in charges(term, stage)]
    cost = total(parts)
    if isinstance(term, LegCosts) and cost.error:
        most_legs = len(stage.seats.cast) + min(len(stage.seats.cast), len(stage.seats.lists))
        return replace(cost, error=most_legs * max(part.error for part in parts))
    return cost


def _pairs(term: PairCosts, stage: Stage) -> Iterator[Charge]:
    for first, second in np.column_stack([term.first, term.second]).tolist():
        one, other = stage.seats.placed[first], stage.seats.placed[second]
        if one.high and other.high:
            amount = stage.compute(term.amount, stage.pair(first, second))
            yield Charge(stage.arithmetic.choose(one, other), amount)
        if term.alone:
            yield Charge(stage.arithmetic.choose(one, ~other, other), TRUE.times(term.alone))


def _totals(stage: Stage, owner: int, selected: Formula, summand: Formula) -> Scene:
    counted, amounts, choose = [], [], stage.arithmetic.choose
    for entity, on in stage.seats.members(owner).items():
        scene = stage.stop(entity, owner)
        counted.append(choose(on, stage.compute(selected, scene)))
        amounts.append(choose(counted[-1], stage.compute(summand, scene)))
    return stage.whole(owner, total(counted), total(amounts))


def _loads(term: Loads, stage: Stage) -> Iterator[Charge]:
    arithmetic, seats = stage.arithmetic, stage.seats
    excess = excess_of(TOTAL, term.low, term.high)
    departures = {x: _totals(stage, x, term.selected, term.preload) for x in seats.lists}
    loads = {}
    for owner, scene in departures.items():
        loads[owner] = arithmetic.within(scene.total)
        arithmetic.equate(loads[owner], scene.total)
        amount = stage.compute(excess, replace(scene, total=loads[owner]))
        yield Charge(arithmetic.less(NOTHING, scene.count), amount)
    selected = {x: stage.compute(term.selected, stage.stop(x)) for x in seats.cast}
    changes = {
        x: arithmetic.choose(selected[x], stage.compute(term.change, stage.stop(x)))
        for x in seats.cast
    }
    extent = total([hull(loads.values()), *(hull((x, NOTHING)) for x in changes.values())])
    loads |= {entity: arithmetic.within(extent) for entity in seats.cast}
    for origin, target, taken, _ in stage.travelled():
        if target in changes:
            arithmetic.equate(loads[target], loads[origin] + changes[target], taken)
    for entity in seats.cast:
        amount = stage.compute(excess, replace(stage.stop(entity), total=loads[entity]))
        yield Charge(arithmetic.choose(seats.placed[entity], selected[entity]), amount)


def _latest(term: Latest, stage: Stage) -> Quantity:
    seats, choose = stage.seats, stage.arithmetic.choose
    is_plain = isinstance(term.selected, Lookup) and term.selected.is_always(1)
    ends = [NOTHING]
    if term.of_stops or (is_plain and not (stage.circuits and stage.timing.closed)):
        for entity in seats.cast:
            counts = choose(seats.placed[entity], stage.compute(term.selected, stage.stop(entity)))
            ends.append(choose(counts, stage.ends[entity]))
        ends += [] if term.of_stops else [stage.starts[owner] for owner in seats.lists]
    else:
        for owner in seats.lists:
            ends.append(choose(stage.compute(term.selected, stage.whole(owner)), stage.ends[owner]))
    return stage.arithmetic.greatest(ends)
