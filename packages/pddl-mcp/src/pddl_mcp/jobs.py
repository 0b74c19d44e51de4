"""What the fork server preloads. Importing this loads the engines, so the server never does."""

from mcp_shared.jobs import handlers_in
from mcp_shared.processes.child import start_spares

HANDLERS = handlers_in("pddl_mcp.tools")


def warm_up() -> None:
    start_spares(__name__, 3)
