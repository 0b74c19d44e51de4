"""The MCP server."""

from importlib.metadata import version

from fastmcp import FastMCP

from mcp_shared.serving import Artifacts, build_server
from solver_mcp.artifacts import MARKER
from solver_mcp.service import SERVICE
from solver_mcp.workflow import TOOLS

INSTRUCTIONS = (
    "Solves assignment, routing and scheduling problems from a declarative JSON spec. "
    "Read modeling_guide, then validate_spec, solve, and explain_solution or diagnose_infeasible. "
    "outcome unknown never means impossible."
)


def build() -> FastMCP:
    artifacts = Artifacts(SERVICE.output_folder, MARKER)
    return build_server("solver-mcp", version("solver-mcp"), INSTRUCTIONS, TOOLS, artifacts)


if __name__ == "__main__":
    SERVICE.serve()
