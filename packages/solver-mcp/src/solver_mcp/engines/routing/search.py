"""Which of the two searches runs when. Both cool down over the time they have."""

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.kernel_cache import ask_for, is_compiled
from solver_mcp.engines.pacing import BestLists
from solver_mcp.engines.routing.annealer import Annealer
from solver_mcp.engines.routing.iterated_search import iterate
from solver_mcp.engines.routing.translation import Translation
from solver_mcp.model.structures import NEVER, Fleet

NAME = "vehicle routing"

_HOT, _WARM, _COLD = 3.0, 1.0, 0.04
"""Temperatures, in usual legs. Routes that have a good outline start warm, and keep it."""
_SHEDDING_HEAT = 10.0
_SHARE_FOR_SHEDDING = 0.4
_SHARE_FOR_THE_MIX = 0.75
"""PyVRP goes first where vehicles differ in size or price: it chooses among them better."""
_SHARE_BEFORE_DOUBT = 0.3
_ALIKE = 0.8


def run(fleet: Fleet, search: SearchContext) -> None:
    """PyVRP stands in while the kernel is being compiled, and where that finds nothing feasible."""
    with BestLists(NAME, search, len(fleet.prizes), len(fleet.vehicles)) as best:
        best.offer(int(fleet.prizes.sum()), lambda: [[] for _ in fleet.vehicles])
        if not fleet.vehicles or Translation(fleet).is_hopeless():
            return
        ask_for("routing")
        is_mixed = len({(each.capacities, each.fixed_cost) for each in fleet.vehicles}) > 1
        lead = search.share(_SHARE_FOR_THE_MIX * is_mixed)
        iterate(
            fleet, search.until(lambda: is_compiled("routing") and not lead.seconds_left()), best
        )
        _anneal(fleet, search, best)
        iterate(fleet, search, best)


def _anneal(fleet: Fleet, search: SearchContext, best: BestLists) -> None:
    if not search.seconds_left():
        return
    annealer, found = (
        Annealer(fleet, search.seed),
        best.lists if any(best.lists or ()) else None,
    )
    best.offer(annealer.cost, annealer.lists)
    if known := best.incumbent() or found:
        annealer.load(known)
    fixed = [vehicle.fixed_cost for vehicle in fleet.vehicles]
    if min(fixed) > max(annealer.dear, _ALIKE * max(fixed)):
        _shed_routes(annealer, search, best)
    phase, hot = search.share(), _WARM if annealer.has_outline or found else _HOT
    while (progress := phase.progress()) < (1 if best.lists else _SHARE_BEFORE_DOUBT):
        annealer.anneal(hot * (_COLD / hot) ** progress)
        best.offer(annealer.cost, annealer.lists)


def _shed_routes(annealer: Annealer, search: SearchContext, best: BestLists) -> None:
    """While that pays. No one ruin saves a vehicle whose stops fit elsewhere only with effort."""
    phase, cost = search.share(_SHARE_FOR_SHEDDING), NEVER
    while annealer.cost >= NEVER and phase.progress() < _SHARE_BEFORE_DOUBT:
        annealer.anneal(_SHEDDING_HEAT)
    while annealer.cost < cost and phase.seconds_left():
        cost, lists = annealer.cost, annealer.lists()
        best.offer(cost, annealer.lists)
        used = [stops for stops in lists if stops]
        if len(used) <= annealer.fewest_routes:
            break
        min(used, key=len).clear()
        annealer.load(lists, most_routes=len(used) - 1)
        while not annealer.is_feasible and phase.seconds_left():
            annealer.anneal(_SHEDDING_HEAT)
    if annealer.cost < NEVER:
        annealer.load(annealer.lists())
