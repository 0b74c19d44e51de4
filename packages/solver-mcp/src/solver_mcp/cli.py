"""The `solver-mcp` command."""

import sys

from mcp_shared.startup import long_lived_imports
from solver_mcp.runner import prepare_to_serve


def main() -> None:
    if sys.argv[1:]:
        from solver_mcp import commands

        commands.run()
    prepare_to_serve()  # the engines load in their own process while FastMCP loads in this one
    with long_lived_imports():
        from solver_mcp import server

    server.main()
