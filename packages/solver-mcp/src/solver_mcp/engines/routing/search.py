"""Which of the two searches runs when. Both cool down over the time they have."""

from collections.abc import Callable

from solver_mcp.compiling import ask_for, is_compiled
from solver_mcp.engines.errand import Errand
from solver_mcp.engines.pacing import Herald, Stage
from solver_mcp.engines.routing.annealer import Annealer, can_anneal
from solver_mcp.engines.routing.iterating import Iterator
from solver_mcp.engines.routing.translation import Translation
from solver_mcp.model.structures import Fleet

NAME = "vehicle routing"

_HOT, _COLD = 1.0, 0.03
_PHOT, _PCOLD = 0.3, 0.01
_SHARE = 1.0
_SHARE_BEFORE_DOUBT = 0.3


def run(fleet: Fleet, errand: Errand) -> None:
    """PyVRP stands in while the kernel is being compiled."""
    with Herald(errand) as herald:
        herald.offer(int(fleet.prizes.sum()), lambda: [[] for _ in fleet.vehicles])
        if not fleet.vehicles or Translation(fleet).is_hopeless():
            return
        if can_anneal(fleet) and _SHARE:
            ask_for("routing")
            _iterate(fleet, errand, herald, until=lambda: is_compiled("routing"))
            _anneal(fleet, errand, herald)
        _iterate(fleet, errand, herald)


def _anneal(fleet: Fleet, errand: Errand, herald: Herald) -> None:
    if not errand.seconds_left():
        return
    annealer, stage = Annealer(fleet, errand.seed), Stage(errand, _SHARE)
    herald.offer(annealer.cost, annealer.lists)
    if known := errand.best():
        annealer.load(known)
    while (progress := stage.progress()) < (1 if herald.lists else _SHARE_BEFORE_DOUBT):
        annealer.anneal(_HOT * (_COLD / _HOT) ** progress)
        herald.offer(annealer.cost, annealer.lists)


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
