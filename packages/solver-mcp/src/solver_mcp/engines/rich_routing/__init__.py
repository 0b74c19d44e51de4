"""Vehicle routing under any rules that can be compiled. Only `kernel` imports Numba."""

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, objections_to
from solver_mcp.engines.rich_routing.annealer import load_kernel
from solver_mcp.engines.rich_routing.search import NAME, run
from solver_mcp.model import Model
from solver_mcp.model.recognition.fleets import RichFleet

__all__ = ["RichRouting", "load_kernel"]


class RichRouting(Engine):
    name, role, kernel = NAME, Role.SPECIALISED, "rich_routing"

    def objections(self, model: Model) -> list[Objection]:
        return objections_to(model, RichFleet)

    def run(self, model: Model, search: SearchContext) -> None:
        run(model, search)
