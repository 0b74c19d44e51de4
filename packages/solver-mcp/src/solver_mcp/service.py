"""How this server starts."""

from importlib import import_module

from mcp_shared.service import Service
from mcp_shared.settings import load_settings
from solver_mcp.runner import RUNNER, prepare_to_serve
from solver_mcp.settings import SolverSettings

SERVICE = Service(
    "solver-mcp",
    RUNNER,
    build=lambda: import_module("solver_mcp.server").build(),
    output_folder=lambda: load_settings(SolverSettings).output_dir,
    prepare=prepare_to_serve,
)
