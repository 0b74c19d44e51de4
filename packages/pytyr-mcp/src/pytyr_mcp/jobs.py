"""What the fork server preloads. Importing this loads pytyr, so the server never does."""

from mcp_shared.jobs import Handler
from pytyr_mcp.proving.job import PROVE
from pytyr_mcp.proving.prover import prove

HANDLERS = [Handler(PROVE, prove)]
