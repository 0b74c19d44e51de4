"""The MCP server."""

from importlib.metadata import version

from mcp_shared.serving import build_server, serve
from solver_mcp.runner import RUNNER, prepare_to_serve
from solver_mcp.workflow import TOOLS

INSTRUCTIONS = (
    "Solves assignment problems from a declarative JSON spec. Read modeling_guide, then "
    "validate_spec, solve, and explain_solution or diagnose_infeasible. "
    "outcome unknown never means impossible."
)


def main() -> None:
    prepare_to_serve()
    serve(build_server("solver-mcp", version("solver-mcp"), INSTRUCTIONS, TOOLS), RUNNER)


if __name__ == "__main__":
    main()
