"""What the fork server preloads: each tool's job, and with them the engines."""

import os

from mcp_shared.jobs import handlers_in
from solver_mcp.engines.precompile import load_compiled_kernels
from solver_mcp.runner import PRELOAD

HANDLERS = handlers_in("solver_mcp.tools")

if os.environ.pop(PRELOAD, None):
    load_compiled_kernels()
