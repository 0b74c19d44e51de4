"""`pytyr-mcp`: the tools of one role."""

import sys
from importlib.metadata import version
from typing import TYPE_CHECKING

from mcp_shared.service import Service
from pytyr_mcp.config import NAME, load_config
from pytyr_mcp.runner import RUNNER

if TYPE_CHECKING:
    from fastmcp import FastMCP

INSTRUCTIONS = (
    "Tools for PDDL planning tasks, limited by this server's role. Read `outcome` first: "
    "`unknown` means that a limit was reached, and says nothing about whether a plan exists. "
    "`findings` say what is wrong and how to fix it. `detail: brief` repeats nothing."
)


def _build() -> "FastMCP":
    config = load_config()

    # Imported only now, so that the engine loads while FastMCP does.
    from mcp_shared.serving import Artifacts, build_server
    from pytyr_mcp.aliases import EitherSpelling
    from pytyr_mcp.calls.host import MARKER
    from pytyr_mcp.tools.table import Toolbox

    toolbox = Toolbox.for_server(config)
    artifacts = Artifacts(SERVICE.output_folder, MARKER, config.may_read)
    server = build_server(NAME, version(NAME), INSTRUCTIONS, toolbox.tools, artifacts)
    server.add_middleware(EitherSpelling(toolbox, config.role))
    return server


SERVICE = Service(NAME, RUNNER, _build, output_folder=lambda: load_config().output_folder)


def main() -> None:
    if sys.argv[1:]:
        from cyclopts import App

        from mcp_shared.terminal import run_command_line

        about = "Serve the planning tools of the role in PYTYR_MCP_ROLE."
        app = App(name=NAME, help=about, version=lambda: version(NAME))
        app.default(SERVICE.serve)
        app.command(SERVICE.worker)
        run_command_line(app)
    SERVICE.serve()
