"""Proofs that an ordered rule can never be met, found without a search."""

from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.expr import Vocabulary
from solver_mcp.model.deadlines import END, LIST_END, START, deadlines_of
from solver_mcp.model.formulas import MAX_CELLS, Floats, Lookup
from solver_mcp.model.grids import Grid, is_by_leg, is_by_placement
from solver_mcp.model.order import Loads, OrderTerm, StopCosts, Timing, Waits

_MARGIN = 1e-6
"""Floats are trusted no nearer than this."""


class Obstacle(NamedTuple):
    reason: str
    entities: list[int]
    """With these placed, it holds whichever others take part."""


def find_obstacle(term: OrderTerm, timing: Timing, data: Vocabulary) -> Obstacle | None:
    grid, pins = Grid(len(data.entities), len(data.values)), data.pin_index[:, None]
    needed = (data.pin_index >= 0) | (not data.allow_unassigned)
    allowed = (pins < 0) | (pins == np.arange(grid.values))
    names = [f'"{entity["id"]}"' for entity in data.entities]
    match term:
        case Waits() if term.applies.is_always(1):
            return _cycle(term, needed, names)
        case Loads():
            return _overload(term, grid, needed, allowed, names)
        case StopCosts():
            return _lateness(term, timing, grid, needed, allowed, names)
    return None


def _cycle(term: Waits, needed: Any, names: list[str]) -> Obstacle | None:
    sorter: TopologicalSorter[int] = TopologicalSorter()
    binding = needed[term.first] & needed[term.second]
    for first, second in np.column_stack([term.first, term.second])[binding].tolist():
        sorter.add(second, first)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        return Obstacle(
            f"it asks for a cycle, {' before '.join(names[x] for x in cycle)}", cycle[1:]
        )
    return None


def _overload(
    term: Loads, grid: Grid, needed: Any, allowed: Any, names: list[str]
) -> Obstacle | None:
    parts = term.selected, term.preload, term.change
    selected, preload, change = tables = [x if is_by_placement(x) else None for x in parts]
    if not (term.high and selected and preload and change) or not selected.is_always(1):
        return None
    room = grid.by_value(term.high)
    _, loads, changes = (grid.by_placement(each) for each in tables if each)
    for moment, amounts in (("at departure", loads), ("at the end", loads + changes)):
        if (amounts < 0).any():
            continue
        too_big = needed & ((amounts > room + _MARGIN) | ~allowed).all(axis=1)
        least = np.where(allowed, amounts, np.inf).min(axis=1)
        if too_big.any():
            entity = int(too_big.argmax())
            load = f"{names[entity]} alone puts {least[entity]:.10g} on board {moment}"
            return Obstacle(f"{load}, more than any value open to it holds", [entity])
        if (total := least[needed].sum()) > room.clip(0).sum() + _MARGIN:
            reason = f"{total:.10g} is on board {moment}, and all values hold {room.sum():.10g}"
            return Obstacle(reason, np.flatnonzero(needed & (least > 0)).tolist())
    return None


def _lateness(
    term: StopCosts, timing: Timing, grid: Grid, needed: Any, allowed: Any, names: list[str]
) -> Obstacle | None:
    travel, duration, earliest = timing.travel, timing.duration, timing.earliest
    if not (is_by_leg(travel) and is_by_placement(duration) and is_by_placement(earliest)):
        return None
    if not (limits := deadlines_of(term.amount, grid)):
        return None
    durations, opens = grid.by_placement(duration), grid.by_placement(earliest)
    starts = np.maximum(opens, grid.by_value(timing.start) + grid.outward(travel))
    way_back = grid.homeward(travel) * timing.closed

    def soonest() -> dict[Any, Floats]:
        return {START: starts, END: starts + durations, LIST_END: starts + durations + way_back}

    def hopeless() -> Any:
        late = np.any([time > limits[x] + _MARGIN for x, time in soonest().items()], axis=0)
        return needed & (late | ~allowed).all(axis=1)

    if not hopeless().any() or len(grid.examples(travel)) * grid.entities**2 > MAX_CELLS:
        return None
    starts, way_back = _by_any_way(travel, grid, starts, way_back, durations, opens)
    if not hopeless().any():
        return None
    entity = int(hopeless().argmax())
    lateness = {x: time[entity] - limits[x][entity] for x, time in soonest().items()}
    value = int(np.where(allowed[entity], np.max([*lateness.values()], axis=0), np.inf).argmin())
    which = max(lateness, key=lambda each: lateness[each][value])
    if lateness[which][value] == np.inf:
        return Obstacle(f"{names[entity]} breaks it on every value", [entity])
    event = {START: "{} starts", END: "{} ends", LIST_END: "a list with {} ends"}[which]
    time, limit = soonest()[which][entity, value], round(limits[which][entity, value], 6)
    reason = f"at best, {event.format(names[entity])} at {time:.10g}, and the limit is {limit:.10g}"
    return Obstacle(reason, [entity])


def _by_any_way(
    travel: Lookup, grid: Grid, starts: Floats, way_back: Floats, durations: Floats, opens: Floats
) -> tuple[Floats, Floats]:
    """A detour may be quicker than the direct leg."""
    legs = np.min([grid.between(travel, value) for value in grid.examples(travel)], axis=0)
    np.fill_diagonal(legs, np.inf)
    stay, open_ = durations.min(axis=1), opens.min(axis=1)
    start, back = starts.min(axis=1), way_back.min(axis=1)
    while True:
        via = np.maximum(open_, ((start + stay)[:, None] + legs).min(axis=0))
        back_via = (legs + stay + back).min(axis=1)
        if (via >= start).all() and (back_via >= back).all():
            soonest = np.maximum(opens, np.minimum(starts, via[:, None]))
            return soonest, np.minimum(way_back, back_via[:, None])
        start, back = np.minimum(start, via), np.minimum(back, back_via)
