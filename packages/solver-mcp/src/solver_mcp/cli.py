"""The `solver-mcp` command."""

import sys

from solver_mcp.server import SERVICE


def main() -> None:
    if sys.argv[1:]:
        from solver_mcp.terminal import commands

        commands.run()
    SERVICE.serve()
