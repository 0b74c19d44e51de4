"""Simulated annealing on the ground model. Only `kernel` imports Numba."""

from solver_mcp.engines.annealing.layout import Arrays
from solver_mcp.engines.annealing.search import run
from solver_mcp.engines.annealing.trajectory import NAME
from solver_mcp.engines.annealing.walker import load_kernel
from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, unless
from solver_mcp.model import Model

__all__ = ["Annealing", "load_kernel"]

_BYTES_PER_PLACEMENT = 100


class Annealing(Engine):
    name, role, kernel = NAME, Role.GENERAL, "annealing"

    def objections(self, model: Model) -> list[Objection]:
        return unless(not model.order, "the model has an order")

    def bytes_per_core(self, model: Model) -> int:
        return _BYTES_PER_PLACEMENT * model.allowed.size

    def prepare(self, model: Model) -> None:
        model.derived(Arrays)
        load_kernel()

    def run(self, model: Model, search: SearchContext) -> None:
        run(model.derived(Arrays), search)
