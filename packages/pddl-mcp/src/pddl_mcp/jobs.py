"""What the fork server preloads. Importing this loads the engines, so the server never does."""

from mcp_shared.jobs import handlers_in

HANDLERS = handlers_in("pddl_mcp.tools")
