"""The `solver-mcp` command."""

import sys

from solver_mcp.runner import RUNNER


def main() -> None:
    if sys.argv[1:]:
        from solver_mcp import commands

        sys.exit(commands.run())
    RUNNER.warm_up()  # the engines load in their own process while FastMCP loads in this one
    from solver_mcp import server

    server.main()
