"""Simulated annealing over lists, for any rules. Only `kernel` imports Numba."""

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, unless
from solver_mcp.engines.list_annealing.layout import Arrays
from solver_mcp.engines.list_annealing.search import NAME, run
from solver_mcp.engines.list_annealing.walker import load_kernel
from solver_mcp.model import Model

__all__ = ["ListAnnealing", "load_kernel"]


class ListAnnealing(Engine):
    name, role, kernel = NAME, Role.GENERAL, "list_annealing"

    def objections(self, model: Model) -> list[Objection]:
        if model.order and (opaque := model.order.opaque):
            return [Objection(f"cannot be compiled: {opaque[1]}", opaque[0])]
        return unless(model.order and model.order.is_plain, "the model has no plain order")

    def prepare(self, model: Model) -> None:
        model.derived(Arrays)
        load_kernel()

    def run(self, model: Model, search: SearchContext) -> None:
        run(model.derived(Arrays), search)
