"""The engines. Within a role, the earlier one is preferred, or runs first."""

from solver_mcp.engines.annealing import Annealing
from solver_mcp.engines.cpsat import AssignmentProver, OrderProver, OrderRefuter, ProjectProver
from solver_mcp.engines.engine import Engine
from solver_mcp.engines.interpreted import InterpretedSearch
from solver_mcp.engines.list_annealing import ListAnnealing
from solver_mcp.engines.projects import (
    ActivityListSearch,
    InterpretedScheduling,
    ProjectBound,
    ProjectShop,
)
from solver_mcp.engines.rich_routing import RichRouting
from solver_mcp.engines.routing import VehicleRouting
from solver_mcp.engines.rows import ColumnGeneration
from solver_mcp.engines.shops import ShopBound, ShopTabuSearch
from solver_mcp.engines.tours import SingleTour

ENGINES: tuple[Engine, ...] = (
    ShopBound(),
    AssignmentProver(),
    OrderProver(),
    ProjectBound(),
    ProjectProver(),
    SingleTour(),
    VehicleRouting(),
    RichRouting(),
    ShopTabuSearch(),
    ProjectShop(),
    ColumnGeneration(),
    Annealing(),
    ListAnnealing(),
    ActivityListSearch(),
    InterpretedSearch(),
    InterpretedScheduling(),
    OrderRefuter(),
)
