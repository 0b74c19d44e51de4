"""The job runner, in a module of its own so that it can be started before anything else loads."""

import os

from mcp_shared.jobs import Runner
from solver_mcp.engines.background import COMPILER

RUNNER = Runner("solver_mcp.jobs")
PRELOAD = "_SOLVER_MCP_PRELOAD"
"""Tells the fork server, or a spare worker, that there is time to load the kernels ahead."""


def prepare_to_serve() -> None:
    os.environ[PRELOAD] = "1"
    COMPILER.start()
