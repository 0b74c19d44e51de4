"""OR-Tools CP-SAT on the ground model."""

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.cpsat.encoding import size
from solver_mcp.engines.cpsat.feasibility import decide
from solver_mcp.engines.cpsat.order_search import is_promising, run_if_in_doubt, run_in_order
from solver_mcp.engines.cpsat.project_search import run_on_project
from solver_mcp.engines.cpsat.search import NAME, run
from solver_mcp.engines.cpsat.solver import TINY
from solver_mcp.engines.engine import Engine, Objection, Role, unless
from solver_mcp.model import Model

__all__ = ["NAME", "AssignmentProver", "OrderProver", "OrderRefuter", "ProjectProver", "decide"]

_HEAD_START_SECONDS = 0.15
_POLL_SECONDS = 0.1
_PROMISING_LITERALS_PER_SECOND = 40_000
_SHARE_BEFORE_DOUBT = 0.15


class AssignmentProver(Engine):
    name, role = NAME, Role.EXACT

    def objections(self, model: Model) -> list[Objection]:
        return unless(not model.order, "the model has an order")

    def head_start(self, model: Model) -> float:
        return _HEAD_START_SECONDS * (model.derived(_literals) < TINY)

    def run(self, model: Model, search: SearchContext) -> bool:
        """A model too large for a proof is left to the heuristic, if that finds it feasible."""
        literals, seconds = model.derived(_literals), search.seconds_left()
        if search.heuristic and literals > _PROMISING_LITERALS_PER_SECOND * max(2, seconds):
            patience = search.share(_SHARE_BEFORE_DOUBT).until(search.is_feasible)
            while patience.seconds_left():
                search.stop.wait(_POLL_SECONDS)
            if search.is_feasible():
                return False
        if search.heuristic and literals >= TINY:
            search.heuristic.wait(_SHARE_BEFORE_DOUBT * seconds)  # both need the interpreter
        return run(model, search)


class OrderProver(Engine):
    name, role = NAME, Role.EXACT

    def objections(self, model: Model) -> list[Objection]:
        return unless(model.order, "the model has no order")

    def run(self, model: Model, search: SearchContext) -> bool:
        return is_promising(model, search) and run_in_order(model, search)


class OrderRefuter(OrderProver):
    role = Role.REFUTATION

    def run(self, model: Model, search: SearchContext) -> bool:
        run_if_in_doubt(model, search)
        return False


class ProjectProver(Engine):
    name, role, chooses_starts = NAME, Role.EXACT, True

    def objections(self, model: Model) -> list[Objection]:
        return []

    def run(self, model: Model, search: SearchContext) -> bool:
        return run_on_project(model, search)


def _literals(model: Model) -> int:
    return size(model, strict=True)
