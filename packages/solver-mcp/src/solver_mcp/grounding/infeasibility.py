"""Proofs that an ordered rule can never be met, found without a search."""

from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple, assert_never

import numpy as np

from solver_mcp.expr import Vocabulary
from solver_mcp.model.grids import Grid, is_by_placement
from solver_mcp.model.lateness import lateness_of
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
    Timing,
    Waits,
)

_MARGIN = 1e-6
"""Floats are trusted no nearer than this."""


class Infeasibility(NamedTuple):
    reason: str
    entities: list[int]
    """With these placed, it holds whichever others take part."""
    shortfall: float = 0
    """For a deadline: some entity misses it by at least this much."""


def prove_infeasible(term: OrderTerm, timing: Timing, data: Vocabulary) -> Infeasibility | None:
    grid, pins = Grid(len(data.entities), len(data.values)), data.pin_index[:, None]
    needed = (data.pin_index >= 0) | (not data.allow_unassigned)
    allowed = (pins < 0) | (pins == np.arange(grid.values))
    names = [f'"{entity["id"]}"' for entity in data.entities]
    match term:
        case Waits():
            return find_cycle(term, data, among=needed)
        case Loads():
            return _overload(term, grid, needed, allowed, names, reloads=bool(timing.reloading))
        case StopCosts():
            late = lateness_of(term, timing, grid, needed, allowed)
            return late and Infeasibility(
                late.reason.format(*(names[x] for x in late.entities)), late.entities, late.by
            )
        case Meetings():
            return _too_few_values(term, needed, grid, names)
        case LegCosts() | PairCosts() | ListCosts() | Latest() | DueBreaks() | Opaque():
            return None
        case _:
            assert_never(term)


def find_cycle(term: Waits, data: Vocabulary, among: Any = True) -> Infeasibility | None:
    if not term.applies.is_always(1):
        return None
    needed = np.broadcast_to(among, len(data.entities))
    sorter: TopologicalSorter[int] = TopologicalSorter()
    binding = needed[term.first] & needed[term.second]
    for first, second in np.column_stack([term.first, term.second])[binding].tolist():
        sorter.add(second, first)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        names = " before ".join(f'"{data.entities[x]["id"]}"' for x in cycle)
        return Infeasibility(f"it asks for a cycle, {names}", cycle[1:])
    return None


def _too_few_values(
    term: Meetings, needed: Any, grid: Grid, names: list[str]
) -> Infeasibility | None:
    partners = np.bincount(np.r_[term.first, term.second], minlength=grid.entities) * needed
    if partners[entity := int(partners.argmax())] < grid.values:
        return None
    reason = f"{names[entity]} is one of {partners[entity] + 1} that start together"
    return Infeasibility(f"{reason}, and there are {grid.values} values", [entity])


def _overload(
    term: Loads, grid: Grid, needed: Any, allowed: Any, names: list[str], *, reloads: bool
) -> Infeasibility | None:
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
            return Infeasibility(f"{load}, more than any value open to it holds", [entity])
        if not reloads and (total := least[needed].sum()) > room.clip(0).sum() + _MARGIN:
            reason = f"{total:.10g} is on board {moment}, and all values hold {room.sum():.10g}"
            heaviest = np.argsort(-least * needed, kind="stable")
            count = 1 + (np.cumsum(least[heaviest]) <= room.clip(0).sum() + _MARGIN).sum()
            return Infeasibility(reason, heaviest[:count].tolist())
    return None
