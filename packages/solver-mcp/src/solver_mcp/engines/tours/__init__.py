"""Chained Lin-Kernighan search for one long tour. Only `kernel` imports Numba."""

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, objections_to
from solver_mcp.engines.tours.search import NAME, load_kernel, run
from solver_mcp.model import Model
from solver_mcp.model.recognition import recognise
from solver_mcp.model.structures import Tour

__all__ = ["SingleTour", "load_kernel", "run"]


class SingleTour(Engine):
    name, role, kernel = NAME, Role.SPECIALISED, "tours"

    def objections(self, model: Model) -> list[Objection]:
        return objections_to(model, Tour)

    def run(self, model: Model, search: SearchContext) -> None:
        classic = model.derived(recognise).classic
        assert isinstance(classic, Tour)
        run(classic, search)
