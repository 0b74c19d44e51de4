"""Tabu search for the least makespan. Only `kernel` imports Numba."""

from solver_mcp.engines.context import Bound, SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, objections_to, unless
from solver_mcp.engines.shops.bounds import lower_bound
from solver_mcp.engines.shops.search import NAME, load_kernel, run
from solver_mcp.model import Model
from solver_mcp.model.recognition import RecognisedShop, recognise

__all__ = ["ShopBound", "ShopTabuSearch", "load_kernel", "lower_bound", "run"]


class ShopTabuSearch(Engine):
    name, role, kernel = NAME, Role.SPECIALISED, "shops"

    def objections(self, model: Model) -> list[Objection]:
        return objections_to(model, RecognisedShop)

    def run(self, model: Model, search: SearchContext) -> None:
        classic = model.derived(recognise).classic
        assert isinstance(classic, RecognisedShop)
        run(classic.shop, search)


class ShopBound(Engine):
    name, role = "one-machine bound", Role.EXACT

    def objections(self, model: Model) -> list[Objection]:
        return unless(model.order, "the model has no order")

    def run(self, model: Model, search: SearchContext) -> None:
        if isinstance(shop := model.derived(recognise).classic, RecognisedShop) and shop.unit:
            search.report(Bound(shop.level, lower_bound(shop.shop) * shop.unit, if_feasible=True))
