"""What the fork server preloads. Importing this loads pytyr, so the server never does."""

from mcp_shared.jobs import Handler, handlers_in
from mcp_shared.processes.child import start_spares
from pytyr_mcp.runner import READY

HANDLERS = [Handler(READY, lambda nothing, _context: nothing), *handlers_in("pytyr_mcp.tools")]


def warm_up() -> None:
    start_spares(__name__, 2)
