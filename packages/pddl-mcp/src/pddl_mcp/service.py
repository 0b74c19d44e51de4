"""How this server starts."""

from importlib import import_module

from mcp_shared.contract import Failure
from mcp_shared.service import Service
from pddl_mcp.config import NAME, env_file, load_config
from pddl_mcp.workflow.runner import RUNNER


def _log_level() -> str:
    try:
        return load_config().log_level
    except Failure:  # each call reports it, where an agent can see it and a dead server could not
        return "INFO"


SERVICE = Service(
    NAME,
    RUNNER,
    build=lambda: import_module("pddl_mcp.server").app,
    output_folder=lambda: load_config().output_root,
    env_file=env_file,
    log_level=_log_level,
)
