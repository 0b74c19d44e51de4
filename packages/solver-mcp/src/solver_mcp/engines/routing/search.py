"""Which of the two searches runs when. Both cool down over the time they have."""

import numpy as np

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.kernel_cache import ask_for, is_compiled, wait_for
from solver_mcp.engines.pacing import BestLists
from solver_mcp.engines.routing.annealer import Annealer
from solver_mcp.engines.routing.iterated_search import iterate
from solver_mcp.engines.routing.layout import layout_of
from solver_mcp.engines.routing.translation import is_hopeless
from solver_mcp.model.structures import NEVER, Fleet, Lists

NAME = "vehicle routing"

_HOT, _WARM, _COLD = 3.0, 1.0, 0.04
"""Temperatures, in usual legs. Routes that have a good outline start warm, and keep it."""
_SHEDDING_HEAT = 10.0
_SHARE_FOR_SHEDDING = 0.4
_SHARE_BEFORE_DOUBT = 0.3
_ALIKE = 0.8
_SHARE_FOR_A_SCARCE_MIX, _SCARCE = 0.6, 0.75
"""There PyVRP goes first, as it gives the long routes to the cheap vehicles more surely."""
_GREED, _SHARE_FOR_GREED = 2.0, 0.4
"""Prizes are overrated at first. A route that pays only when it is long would never be begun."""


def run(fleet: Fleet, search: SearchContext) -> None:
    """PyVRP stands in while the kernel is being compiled, and where that finds nothing feasible."""
    size, reloads = (len(fleet.prizes), len(fleet.vehicles)), fleet.releases is not None
    with BestLists(NAME, search, *size, reloads=reloads) as best:
        best.offer(int(fleet.prizes.sum()), lambda: [[] for _ in fleet.vehicles])
        if not fleet.vehicles or is_hopeless(fleet):
            return
        ask_for("routing")
        lead = search.share(_SHARE_FOR_A_SCARCE_MIX * _is_a_scarce_mix(fleet))
        iterate(
            fleet, search.until(lambda: is_compiled("routing") and not lead.seconds_left()), best
        )
        if search.seconds_left() and wait_for("routing", search.seconds_left):
            found = best.lists if any(best.lists or ()) else None
            known = best.incumbent() or found or (search.start and best.checked())
            annealer = Annealer(fleet, layout_of(fleet), search.seed)
            cool(fleet, annealer, known or None, search, best, patience=_SHARE_BEFORE_DOUBT)
        iterate(fleet, search, best)


def _is_a_scarce_mix(fleet: Fleet) -> bool:
    """Of vehicles that differ in size and in the price of their legs, nearly all are needed."""
    vehicles = fleet.vehicles
    differ = min(len({x.capacities for x in vehicles}), len({x.profile for x in vehicles})) > 1
    room = np.sum([x.capacities for x in vehicles], axis=0)
    is_plain = not fleet.fines and fleet.releases is None and fleet.prizes.min() >= NEVER
    return bool(differ and is_plain and (fleet.deliveries.sum(axis=0) > _SCARCE * room).any())


def cool(
    fleet: Fleet,
    annealer: Annealer,
    known: Lists | None,
    search: SearchContext,
    best: BestLists,
    *,
    patience: float,
) -> None:
    """It gives up after the share `patience` of its time, if it has found nothing feasible."""
    known = known if any(known or ()) else None  # empty routes have no outline to keep
    greed, outline = 1 if search.start else _GREED, annealer.outline()
    annealer.overrate_prizes(greed)
    annealer.load(known or outline or [[] for _ in fleet.vehicles])
    best.offer(annealer.cost, annealer.lists, annealer.breaks)
    fixed = [vehicle.fixed_cost for vehicle in fleet.vehicles]
    if min(fixed) > max(annealer.dear, _ALIKE * max(fixed)):
        _shed_routes(annealer, search, best)
    phase, hot = search.share(), _WARM if outline or known else _HOT
    while (progress := phase.progress()) < (1 if best.lists else patience):
        annealer.overrate_prizes(greed ** max(0, 1 - progress / _SHARE_FOR_GREED))
        annealer.anneal(hot * (_COLD / hot) ** progress)
        best.offer(annealer.cost, annealer.lists, annealer.breaks)


def _shed_routes(annealer: Annealer, search: SearchContext, best: BestLists) -> None:
    """While that pays. No one ruin saves a vehicle whose stops fit elsewhere only with effort."""
    phase, cost = search.share(_SHARE_FOR_SHEDDING), NEVER
    while annealer.cost >= NEVER and phase.progress() < _SHARE_BEFORE_DOUBT:
        annealer.anneal(_SHEDDING_HEAT)
    while annealer.cost < cost and phase.seconds_left():
        cost, lists = annealer.cost, annealer.lists()
        best.offer(cost, annealer.lists, annealer.breaks)
        used = [stops for stops in lists if stops]
        if len(used) <= annealer.fewest_routes:
            break
        min(used, key=len).clear()
        annealer.load(lists, most_routes=len(used) - 1)
        while not annealer.is_feasible and phase.seconds_left():
            annealer.anneal(_SHEDDING_HEAT)
    if annealer.cost < NEVER:
        annealer.load(annealer.lists())
