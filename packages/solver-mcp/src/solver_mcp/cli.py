"""The `solver-mcp` command."""

import sys

from solver_mcp.service import SERVICE


def main() -> None:
    if sys.argv[1:]:
        from solver_mcp import commands

        commands.run()
    SERVICE.serve()
