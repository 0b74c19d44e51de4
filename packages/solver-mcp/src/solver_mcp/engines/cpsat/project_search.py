"""Running CP-SAT on a project, and passing on only the proofs that hold for the spec itself."""

from dataclasses import replace

from solver_mcp.engines.context import Bound, Infeasible, Report, SearchContext
from solver_mcp.engines.cpsat.encoding import size
from solver_mcp.engines.cpsat.order_search import run_in_order
from solver_mcp.engines.cpsat.project.encoding import last_end, project_tuning
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.project.horizon import is_faithful
from solver_mcp.model.project.network import Network

_PROMISING_LITERALS_PER_SECOND = 20_000
_MOST_STRETCHES = 2_000_000
_SHARE_FOR_A_LONG_SHOT = 0.15
_SHARE_FOR_A_HINT, _SECONDS_FOR_A_HINT = 0.05, 0.03
_POLL_SECONDS = 0.005


def run_on_project(model: Model, search: SearchContext) -> bool:
    """Whether it found the best schedule."""
    if search.heuristic:
        is_promising = (
            size(model, strict=True) <= _PROMISING_LITERALS_PER_SECOND * search.seconds_left()
        )
        seconds = _SECONDS_FOR_A_HINT * (1 + model.entities / 40)
        patience = search.share(
            min(_SHARE_FOR_A_HINT, seconds / max(search.seconds_left(), seconds))
        ).until(search.is_feasible)
        while patience.seconds_left():
            search.stop.wait(_POLL_SECONDS)
        if search.is_feasible() and not is_promising:
            return False
        if model.entities > project_tuning(model).entities:
            # A proof is unlikely, and the core does more in the heuristic's hands.
            turn = search.share(_SHARE_FOR_A_LONG_SHOT)
            search = search.until(lambda: not turn.seconds_left() and turn.is_feasible())
    if not _calendars_fit(model, search):
        return False

    def report(news: Report) -> None:
        level = news.level if isinstance(news, Bound) else Level.HARD
        if not isinstance(news, Bound | Infeasible) or is_faithful(model, level):
            search.report(news)

    is_best = run_in_order(model, replace(search, report=report))
    return is_best and is_faithful(model, Level.SOFT)


def _calendars_fit(model: Model, search: SearchContext) -> bool:
    network = model.derived(Network)
    stretches = max((len(x.opens) for x in network.open_times(last_end(model, search))), default=0)
    return stretches * network.entities <= _MOST_STRETCHES
