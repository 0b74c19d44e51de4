"""Vehicle routing, by PyVRP and by a compiled ruin and recreate. Only `kernel` imports Numba."""

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, objections_to
from solver_mcp.engines.routing.annealer import load_kernel
from solver_mcp.engines.routing.search import NAME, run
from solver_mcp.model import Model
from solver_mcp.model.recognition import recognise
from solver_mcp.model.structures import Fleet

__all__ = ["VehicleRouting", "load_kernel", "run"]


class VehicleRouting(Engine):
    name, role, kernel = NAME, Role.SPECIALISED, "routing"

    def objections(self, model: Model) -> list[Objection]:
        return objections_to(model, Fleet)

    def run(self, model: Model, search: SearchContext) -> None:
        classic = model.derived(recognise).classic
        assert isinstance(classic, Fleet)
        run(classic, search)
