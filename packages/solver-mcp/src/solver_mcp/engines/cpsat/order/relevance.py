"""Which entities can be taken out of any feasible lists without breaking them."""

from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from solver_mcp.engines.cpsat.order.needs import needs_of, reads_position
from solver_mcp.model.formulas import MAX_CELLS, ZERO, Floats, Lookup, apply
from solver_mcp.model.grids import Grid, is_by_leg, is_by_placement
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    Order,
    PairCosts,
    StopCosts,
    Timing,
    Waits,
    formulas_of,
)
from solver_mcp.model.paths import soonest
from solver_mcp.model.regularity import is_regular

Entities = NDArray[np.bool_]

_DOUBT = 1e-7


class _AllRelevant(Exception):
    pass


def relevant_entities(order: Order, kept: Entities) -> Entities:
    """`kept`, and all others whose presence may help to meet the order's terms, all hard."""
    try:
        while not (grown := _grown(order, kept)).all() and (grown != kept).any():
            kept = grown
    except _AllRelevant:
        return np.ones_like(kept)
    return grown


def _grown(order: Order, kept: Entities) -> Entities:
    grid, timing, needs = Grid(order.entities, order.values), order.timing, needs_of(order)
    if kept.all() or not isinstance(timing, Timing) or (needs.time and not is_regular(order)):
        raise _AllRelevant
    if timing.latest_start or timing.reloading or timing.breaks:
        raise _AllRelevant
    relevant, barred = kept.copy(), [ZERO]
    for term in (penalty.term for penalty in order.penalties):
        match term:
            case _ if any(map(reads_position, formulas_of(term))):
                raise _AllRelevant
            case Waits(same_value=True) | Meetings():
                linked = kept[term.first] | kept[term.second]
                relevant[term.first[linked]] = relevant[term.second[linked]] = True
            case LegCosts(amount) if is_by_leg(amount):
                barred.append(amount)
            case Loads():
                relevant |= _able_to_offset(term, grid)
            case StopCosts() | Waits() | PairCosts(alone=0):
                pass
            case LegCosts() | PairCosts() | ListCosts() | Latest() | DueBreaks() | Opaque():
                raise _AllRelevant
            case _:
                assert_never(term)
    bars = apply("+", *barred)
    if not needs.time:
        timing = Timing(ZERO, ZERO, ZERO, ZERO, timing.closed)
    if not is_by_leg(bars) or any(map(reads_position, formulas_of(timing))):
        raise _AllRelevant
    return relevant | _shortcuts(timing, bars, grid, kept)


def _able_to_offset(term: Loads, grid: Grid) -> Entities:
    """With no negative cargo, the load is never under 0 and only falls as entities leave."""
    if not (is_by_placement(term.preload) and is_by_placement(term.change)):
        raise _AllRelevant
    before, change = grid.by_placement(term.preload), grid.by_placement(term.change)
    negative = np.asarray(((before < 0) | (before + change < 0)).any(axis=1))
    if term.low and (negative.any() or (term.low.numbers > 0).any()):
        raise _AllRelevant
    return negative


def _shortcuts(timing: Timing, bars: Lookup, grid: Grid, kept: Entities) -> Entities:
    """Those on a way between two kept nodes that is quicker than the leg, or gets round a bar."""
    found = np.zeros_like(kept)
    if not is_by_leg(travel := timing.travel) or not is_by_placement(timing.duration):
        raise _AllRelevant
    if travel.is_always(0) and bars.is_always(0):
        return found
    ways = [way(x) for x in (travel, bars) for way in (grid.outward, grid.homeward)]
    traits = np.concatenate([*ways, [grid.kinds(travel), grid.kinds(bars)]]).T
    values = {row.tobytes(): value for value, row in enumerate(traits)}.values()
    if len(values) * (kept.sum() + 1) * grid.entities**2 > MAX_CELLS:
        raise _AllRelevant
    stays = np.append(grid.by_placement(timing.duration).min(axis=1), 0)
    exact = travel.denominator * timing.duration.denominator
    margin = -min(_DOUBT, 0.25 / exact) if exact else _DOUBT
    ends = np.flatnonzero(np.append(kept, True))
    for value in values:
        times, barred = (_legs(x, grid, value, timing.closed) for x in (travel, bars))
        times[barred > 0] = np.inf
        onward = [soonest(times[x], times, stays, ~kept)[:-1] + stays[:-1] for x in ends]
        back = np.array([soonest(times[:, x], times.T, stays, ~kept)[:-1] for x in ends])
        for origin, there in zip(ends, onward, strict=True):
            direct = np.where(ends == origin, -np.inf, times[origin, ends])
            found |= (there + back < direct[:, None] + margin).any(axis=0)
    return found


def _legs(table: Lookup, grid: Grid, value: int, closed: bool) -> Floats:
    """The last node is the owner."""
    legs = np.zeros((grid.entities + 1, grid.entities + 1))
    legs[:-1, :-1] = grid.between(table, value)
    legs[-1, :-1] = grid.outward(table)[:, value]
    legs[:-1, -1] = grid.homeward(table)[:, value] if closed else 0
    return legs
