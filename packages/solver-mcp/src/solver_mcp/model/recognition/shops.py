"""A model as a job shop."""

from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from math import lcm
from typing import NamedTuple

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.formulas import Floats, Lookup, Who
from solver_mcp.model.grids import Grid, is_by_leg
from solver_mcp.model.order import Latest, LegCosts, Order, OrderPenalty, Timing, Waits
from solver_mcp.model.recognition.fit import (
    Misfit,
    Unfit,
    at_least,
    by_placement,
    is_always,
    scale_for,
)
from solver_mcp.model.structures import NEVER, Changeovers, Shop
from solver_mcp.model.terms import Costs, Integers, Model

_MAX_CHANGEOVERS = 20_000_000


class RecognisedShop(NamedTuple):
    shop: Shop
    level: Level
    unit: Fraction | None
    """The penalty for each unit of makespan, unless times were rounded or rules left out."""


def shop_of(
    model: Model, order: Order, timing: Timing
) -> tuple[RecognisedShop | None, list[Unfit]]:
    """Where rules are unfit, the shop is of the others, and good only to start from."""
    grid, lawful = Grid(order.entities, order.values), model.lawful[:, : order.values]
    try:
        durations, releases = _times(timing, grid)
        changeovers = _changeovers(timing, grid)
    except Misfit as misfit:
        return None, [Unfit("sequence", str(misfit))]
    goal, waits, unfit = _sort_rules(model, order, timing.closed)
    if not lawful.any(axis=1).all() or not (goal or len(waits)):
        return None, unfit or [Unfit("sequence", "describes no shop")]
    if not goal:
        unfit = unfit or [Unfit("sequence", "has no makespan")]
    elif changeovers and isinstance(goal.term, Latest) and goal.term.of_stops:
        changeovers[1][:, :, -1] = 0
    exact = lcm(*(each.denominator for each in order.formulas() if isinstance(each, Lookup)))
    spans = [durations[lawful], releases[lawful], waits[:, 2]]
    if changeovers:
        spans.append(changeovers[1].ravel())
    exact *= exact * sum(each.sum() for each in spans) < NEVER
    scale = exact or scale_for(spans)
    shop = Shop(
        np.where(lawful, at_least(durations * scale), NEVER),
        np.where(lawful, at_least(releases * scale), 0),
        at_least(waits * [1, 1, scale]),
        changeovers and Changeovers(changeovers[0], at_least(changeovers[1] * scale)),
    )
    unit = goal.weight / exact if goal and exact and not unfit else None
    return RecognisedShop(shop, goal.level if goal else Level.SOFT, unit), unfit


def _sort_rules(
    model: Model, order: Order, closed: bool
) -> tuple[OrderPenalty | None, Floats, list[Unfit]]:
    """The makespan, the precedences, and the rest."""
    unfit = [
        Unfit(static.rule, "does more than say where an entity may go")
        for static in model.penalties
        if static.level is not Level.HARD or not isinstance(static.term, Costs)
    ]
    if not unfit and model.lawful[:, order.values :].any():
        unfit.append(Unfit("allowUnassigned", "lets entities stay out"))
    goal, links = None, np.zeros((0, 3))
    for penalty in order.penalties:
        try:
            if (
                isinstance(term := penalty.term, Latest)
                and is_always(term.selected, 1)
                and not goal
            ):
                goal = penalty
            elif isinstance(term, Waits):
                _check_for_cycles(more := np.r_[links, _links(term)])
                links = more
            elif not (isinstance(term, LegCosts) and is_idle(term, order, closed)):
                raise Misfit("is neither a hard precedence nor the makespan")
        except Misfit as misfit:
            unfit.append(Unfit(penalty.rule, str(misfit)))
    return goal, links, unfit


def _times(timing: Timing, grid: Grid) -> tuple[Floats, Floats]:
    releases = np.maximum(by_placement(timing.earliest, grid), grid.by_value(timing.start))
    if (releases < 0).any():
        raise Misfit("begins before 0")
    return by_placement(timing.duration, grid), releases


def is_idle(term: LegCosts, order: Order, closed: bool) -> bool:
    """Such as the rule against a null changeover, where only legs that no list has are null."""
    if not is_by_leg(amount := term.amount):
        return False
    grid = Grid(order.entities, order.values)
    if grid.outward(amount).any() or (closed and grid.homeward(amount).any()):
        return False
    return not any(grid.between(amount, value).any() for value in grid.examples(amount))


def _changeovers(timing: Timing, grid: Grid) -> tuple[Integers, Floats] | None:
    """As the fields of `Changeovers`."""
    if is_always(travel := timing.travel, 0):
        return None
    if not is_by_leg(travel):
        raise Misfit("has changeovers that depend on order or time")
    sides = [travel.classes.get(who, np.zeros(grid.entities, int)) for who in (Who.A, Who.B)]
    classes = np.column_stack([each[: grid.entities] for each in sides])
    _, ones, families = np.unique(classes, axis=0, return_index=True, return_inverse=True)
    if grid.values * len(ones) ** 2 > _MAX_CHANGEOVERS:
        raise Misfit(f"needs a table of over {_MAX_CHANGEOVERS:,} changeovers")
    times = np.zeros((grid.values, len(ones) + 1, len(ones) + 1))
    pairs = {Who.A: ones[:, None], Who.B: ones, Who.A_VALUE: grid.owners[:, None, None]}
    times[:, :-1, :-1] = travel.at(pairs)
    alone = np.flatnonzero(np.bincount(families) == 1)
    times[:, alone, alone] = 0  # Nothing follows itself, so the spec may have any cell there.
    times[:, -1, :-1] = np.maximum(0, grid.outward(travel)[ones] + grid.by_value(timing.start)).T
    if timing.closed:
        times[:, :-1, -1] = grid.homeward(travel)[ones].T
    if not (times >= 0).all():
        raise Misfit("has a negative changeover")
    return families, times


def _links(term: Waits) -> Floats:
    if term.same_value or not term.applies.is_always(1) or term.gap.classes.keys() - {Who.A, Who.B}:
        raise Misfit("depends on the values")
    gaps = np.broadcast_to(term.gap.at({Who.A: term.first, Who.B: term.second}), len(term.first))
    if not (gaps >= 0).all():
        raise Misfit("has a negative gap")
    return np.column_stack([term.first, term.second, gaps])


def _check_for_cycles(links: Floats) -> None:
    sorter: TopologicalSorter[float] = TopologicalSorter()
    for first, second, _ in links.tolist():
        sorter.add(second, first)
    try:
        sorter.prepare()
    except CycleError:
        raise Misfit("has a cycle") from None
