"""The job runner, in a module of its own so that it can be started before anything else loads."""

import os

from mcp_shared.jobs import Runner
from solver_mcp.engines.kernel_cache import compile_in_background

RUNNER = Runner("solver_mcp.jobs")
PRELOAD = "_SOLVER_MCP_PRELOAD"
"""Tells the fork server that many jobs will follow, so that loading for all of them pays."""


def prepare_to_serve() -> None:
    if hasattr(os, "fork"):
        os.environ[PRELOAD] = "1"
    compile_in_background()
