"""The MCP server."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from mcp_shared.service import Service
from mcp_shared.settings import load_settings
from solver_mcp.config import SolverSettings
from solver_mcp.runner import RUNNER, prepare_to_serve

if TYPE_CHECKING:
    from fastmcp import FastMCP


INSTRUCTIONS = (
    "Solves assignment, routing and scheduling problems from a declarative JSON spec. "
    "Read modeling_guide, then validate_spec, solve, and explain_solution or diagnose_infeasible. "
    "outcome unknown never means impossible."
)


def build() -> "FastMCP":
    # Imported only now, so that the engines load while FastMCP does.
    from mcp_shared.serving import Artifacts, build_server
    from solver_mcp.tools.solve.artifacts import MARKER
    from solver_mcp.tools.table import TOOLS

    artifacts = Artifacts(SERVICE.output_folder, MARKER)
    return build_server("solver-mcp", version("solver-mcp"), INSTRUCTIONS, TOOLS, artifacts)


SERVICE = Service(
    "solver-mcp",
    RUNNER,
    build,
    output_folder=lambda: load_settings(SolverSettings).output_dir,
    prepare=prepare_to_serve,
)

if __name__ == "__main__":
    SERVICE.serve()
