"""One cooling with all rules. The fleet's own search stands in while the kernel is compiled."""

from functools import partial

from solver_mcp.engines import routing
from solver_mcp.engines.context import Found, GaveUp, SearchContext
from solver_mcp.engines.kernel_cache import ask_for, is_compiled, is_pending
from solver_mcp.engines.pacing import BestLists, as_routed_choice
from solver_mcp.engines.rich_routing.annealer import RichAnnealer
from solver_mcp.engines.rich_routing.layout import Arrays
from solver_mcp.engines.routing.layout import layout_of
from solver_mcp.engines.routing.search import cool
from solver_mcp.model import Model
from solver_mcp.model.recognition import recognise
from solver_mcp.model.recognition.fleets import RichFleet
from solver_mcp.model.structures import NEVER

NAME = "rich vehicle routing"

_KERNEL = "rich_routing"


def run(model: Model, search: SearchContext) -> None:
    arrays = model.derived(_arrays)
    fleet, reloads = arrays.rich.fleet, arrays.rich.fleet.releases is not None
    if not is_compiled(_KERNEL):
        ask_for(_KERNEL)
        routing.run(fleet, search.until(partial(is_compiled, _KERNEL)))
        if is_pending(_KERNEL):
            hint = "That happens once after an install. Call again for a better answer."
            search.report(GaveUp(NAME, "it is still being compiled", hint))
    if not search.seconds_left() or not is_compiled(_KERNEL):
        return
    annealer = RichAnnealer(arrays, layout_of(fleet), search.seed)
    with BestLists(NAME, search, model.entities, len(fleet.vehicles), reloads=reloads) as best:
        cool(fleet, annealer, best.checked(), search, best, patience=1)
    if annealer.cost >= NEVER:
        lists, placed = annealer.lists(), set().union(*annealer.lists())
        for stop in (
            x for x in range(model.entities) if x not in placed and fleet.prizes[x] >= NEVER
        ):
            lists[
                min(
                    model.domains[stop, : len(lists)].nonzero()[0],
                    key=lambda x: len(lists[x]),
                    default=0,
                )
            ].append(stop)
        choice = as_routed_choice(lists, model.entities, reloads=reloads)
        search.report(Found(NAME, choice, (NEVER + annealer.harm,)))


def _arrays(model: Model) -> Arrays:
    rich = model.derived(recognise).classic
    assert isinstance(rich, RichFleet)
    return Arrays(rich)
