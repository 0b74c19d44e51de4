"""Which of the two searches runs when. Both cool down over the time they have."""

from solver_mcp.engines.errand import Errand
from solver_mcp.engines.kernel_cache import ask_for, is_compiled
from solver_mcp.engines.pacing import Herald, Stage
from solver_mcp.engines.routing.annealer import Annealer
from solver_mcp.engines.routing.iterating import iterate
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


def run(fleet: Fleet, errand: Errand) -> None:
    """PyVRP stands in while the kernel is being compiled, and where that finds nothing feasible."""
    with Herald(errand) as herald:
        herald.offer(int(fleet.prizes.sum()), lambda: [[] for _ in fleet.vehicles])
        if not fleet.vehicles or Translation(fleet).is_hopeless():
            return
        ask_for("routing")
        is_mixed = len({(each.capacities, each.fixed_cost) for each in fleet.vehicles}) > 1
        lead = Stage(errand, _SHARE_FOR_THE_MIX * is_mixed)
        iterate(fleet, errand, herald, until=lambda: is_compiled("routing") and not lead.is_open())
        _anneal(fleet, errand, herald)
        iterate(fleet, errand, herald, until=lambda: False)


def _anneal(fleet: Fleet, errand: Errand, herald: Herald) -> None:
    if not errand.seconds_left():
        return
    annealer, found = (
        Annealer(fleet, errand.seed),
        herald.lists if any(herald.lists or ()) else None,
    )
    herald.offer(annealer.cost, annealer.lists)
    if known := errand.best() or found:
        annealer.load(known)
    fixed = [vehicle.fixed_cost for vehicle in fleet.vehicles]
    if min(fixed) > max(annealer.dear, _ALIKE * max(fixed)):
        _shed_routes(annealer, errand, herald)
    stage, hot = Stage(errand), _WARM if annealer.has_outline or found else _HOT
    while (progress := stage.progress()) < (1 if herald.lists else _SHARE_BEFORE_DOUBT):
        annealer.anneal(hot * (_COLD / hot) ** progress)
        herald.offer(annealer.cost, annealer.lists)


def _shed_routes(annealer: Annealer, errand: Errand, herald: Herald) -> None:
    """While that pays. No one ruin saves a vehicle whose stops fit elsewhere only with effort."""
    stage, cost = Stage(errand, _SHARE_FOR_SHEDDING), NEVER
    while annealer.cost >= NEVER and stage.progress() < _SHARE_BEFORE_DOUBT:
        annealer.anneal(_SHEDDING_HEAT)
    while annealer.cost < cost and stage.is_open():
        cost, lists = annealer.cost, annealer.lists()
        herald.offer(cost, annealer.lists)
        used = [stops for stops in lists if stops]
        if len(used) <= annealer.fewest_routes:
            break
        min(used, key=len).clear()
        annealer.load(lists, most_routes=len(used) - 1)
        while not annealer.is_feasible and stage.is_open():
            annealer.anneal(_SHEDDING_HEAT)
    if annealer.cost < NEVER:
        annealer.load(annealer.lists())
