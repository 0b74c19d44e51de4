"""The searches of a SCHEDULE, and its bound. Only `kernel` imports Numba."""

from solver_mcp.engines.context import Bound, SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, unless
from solver_mcp.engines.lower_bounds import lower_bound
from solver_mcp.engines.projects import interpreted, shops
from solver_mcp.engines.projects.layout import Arrays
from solver_mcp.engines.projects.search import NAME, run
from solver_mcp.engines.projects.walker import load_kernel
from solver_mcp.engines.shops import ShopTabuSearch
from solver_mcp.engines.shops import lower_bound as shop_bound
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.order import Opaque
from solver_mcp.model.project import is_makespan
from solver_mcp.model.project.windows import Windows

__all__ = [
    "ActivityListSearch",
    "InterpretedScheduling",
    "ProjectBound",
    "ProjectShop",
    "load_kernel",
]


class ActivityListSearch(Engine):
    name, role, kernel, chooses_starts = NAME, Role.GENERAL, "projects", True

    def objections(self, model: Model) -> list[Objection]:
        penalties = model.project.penalties if model.project else []
        opaque = ((x.rule, x.term) for x in penalties if isinstance(x.term, Opaque))
        return [Objection(f"cannot be compiled: {term.reason}", rule) for rule, term in opaque]

    def prepare(self, model: Model) -> None:
        model.derived(Arrays)

    def run(self, model: Model, search: SearchContext) -> None:
        run(model.derived(Arrays), search)


class InterpretedScheduling(Engine):
    name, role, chooses_starts = interpreted.NAME, Role.GENERAL, True

    def objections(self, model: Model) -> list[Objection]:
        return []

    def run(self, model: Model, search: SearchContext) -> None:
        interpreted.run(model, search)


class ProjectShop(ShopTabuSearch):
    chooses_starts = True

    def objections(self, model: Model) -> list[Objection]:
        return unless(model.derived(shops.as_shop), "the model is no job shop")

    def run(self, model: Model, search: SearchContext) -> None:
        shops.run(model, search)


class ProjectBound(Engine):
    name, role, chooses_starts = "critical path and load bound", Role.EXACT, True

    def objections(self, model: Model) -> list[Objection]:
        return []

    def run(self, model: Model, search: SearchContext) -> None:
        network = (windows := model.derived(Windows)).network
        for level in (Level.MEDIUM, Level.SOFT):
            weight = sum(x.weight for x in network.project.on(level) if is_makespan(x.term))
            if weight and network.is_exact and (rest := lower_bound(model, level)) is not None:
                ticks = windows.least_makespan()
                if found := model.derived(shops.as_shop):
                    ticks = max(ticks, network.first + network.step * shop_bound(found.shop))
                search.report(Bound(level, rest + weight * network.time(ticks), if_feasible=True))
