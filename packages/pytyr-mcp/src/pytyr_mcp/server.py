"""`pytyr-mcp`: the tools of one role, served on stdio."""

import sys
from importlib.metadata import version

from mcp_shared.contract import Failure
from mcp_shared.startup import long_lived_imports
from pytyr_mcp.config import NAME, load_config
from pytyr_mcp.runner import RUNNER

INSTRUCTIONS = (
    "Tools for PDDL planning tasks, limited by this server's role. Read `outcome` first: "
    "`unknown` means that a limit was reached, and says nothing about whether a plan exists. "
    "`findings` say what is wrong and how to fix it."
)


def main() -> None:
    try:
        config = load_config()
    except Failure as failure:
        print(f"{NAME}: {failure}", file=sys.stderr)
        raise SystemExit(2) from None
    RUNNER.warm_up()

    # Imported only now, so that the engine loads while FastMCP does.
    with long_lived_imports():
        from mcp_shared.serving import build_server, serve
        from pytyr_mcp.aliases import EitherSpelling
        from pytyr_mcp.tools import Toolbox

        toolbox = Toolbox.for_server(config)
        server = build_server(NAME, version(NAME), INSTRUCTIONS, toolbox.tools)
    server.add_middleware(EitherSpelling(toolbox))
    serve(server, RUNNER)
