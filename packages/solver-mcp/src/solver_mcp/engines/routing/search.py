"""Which of the two searches runs when. Both cool down over the time they have."""

from collections.abc import Callable

from solver_mcp.compiling import ask_for, is_compiled
from solver_mcp.engines.errand import Errand
from solver_mcp.engines.pacing import Herald, Stage
from solver_mcp.engines.routing.annealer import Annealer
from solver_mcp.engines.routing.iterating import Iterator
from solver_mcp.engines.routing.translation import Translation
from solver_mcp.model.structures import NEVER, Fleet

NAME = "vehicle routing"

_HOT, _COLD = 1.0, 0.03
_PHOT, _PCOLD = 0.3, 0.01
_SHARE = 1.0
_SHED = 10
_DEAR = 10
_ALIKE = 0.8
_SHARE_FOR_SHEDDING = 0.4
_SHARE_BEFORE_DOUBT = 0.3


def run(fleet: Fleet, errand: Errand) -> None:
    """PyVRP stands in while the kernel is being compiled."""
    with Herald(errand) as herald:
        herald.offer(int(fleet.prizes.sum()), lambda: [[] for _ in fleet.vehicles])
        if not fleet.vehicles or Translation(fleet).is_hopeless():
            return
        if _SHARE:
            ask_for("routing")
            _iterate(fleet, errand, herald, until=lambda: is_compiled("routing"))
            _anneal(fleet, errand, herald)
        _iterate(fleet, errand, herald)


def _anneal(fleet: Fleet, errand: Errand, herald: Herald) -> None:
    if not errand.seconds_left():
        return
    annealer = Annealer(fleet, errand.seed)
    herald.offer(annealer.cost, annealer.lists)
    if known := errand.best():
        annealer.load(known)
    fixed = [vehicle.fixed_cost for vehicle in fleet.vehicles]
    if min(fixed) > max(_DEAR * annealer.leg, _ALIKE * max(fixed)):
        _shed_routes(annealer, errand, herald)
    stage = Stage(errand)
    while (progress := stage.progress()) < (1 if herald.lists else _SHARE_BEFORE_DOUBT):
        annealer.anneal(_HOT * (_COLD / _HOT) ** progress)
        herald.offer(annealer.cost, annealer.lists)


def _shed_routes(annealer: Annealer, errand: Errand, herald: Herald) -> None:
    """While that pays. No one ruin saves a vehicle whose stops fit elsewhere only with effort."""
    stage, cost = Stage(errand, _SHARE_FOR_SHEDDING), NEVER
    while annealer.cost >= NEVER and stage.progress() < _SHARE_BEFORE_DOUBT:
        annealer.anneal(_SHED)
    while annealer.cost < cost and stage.is_open():
        cost, lists = annealer.cost, annealer.lists()
        used = [stops for stops in lists if stops]
        if len(used) <= annealer.fewest_routes:
            break
        min(used, key=len).clear()
        annealer.load(lists, most_routes=len(used) - 1)
        while not annealer.is_feasible and stage.is_open():
            annealer.anneal(_SHED)
        herald.offer(annealer.cost, annealer.lists)
    if annealer.cost < NEVER:
        annealer.load(annealer.lists())


def _iterate(
    fleet: Fleet, errand: Errand, herald: Herald, until: Callable[[], bool] = lambda: False
) -> None:
    if until() or not errand.seconds_left():
        return
    iterator, stage = Iterator(fleet, Translation(fleet), errand.seed), Stage(errand)
    if known := errand.best() or herald.lists:
        iterator.load(known)
    while stage.is_open() and not until():
        iterator.iterate(_PHOT * (_PCOLD / _PHOT) ** stage.progress(), herald)
