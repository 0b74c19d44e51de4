"""The MCP server, and its tools as plain functions."""

from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from mcp_shared.contract import Failure
from mcp_shared.service import Service
from pddl_mcp.config import NAME, TITLE, env_file, load_config
from pddl_mcp.runner import RUNNER
from pddl_mcp.tools.generate_plan.artifacts import MARKER
from pddl_mcp.tools.table import GET_SYSTEM_INFO, TOOLS
from pddl_mcp.tools.validate_config import VALIDATE_CONFIG
from pddl_mcp.workflow import generate_plan_response, plan_from_text_response

if TYPE_CHECKING:
    from fastmcp import FastMCP

INSTRUCTIONS = (
    "Plans for PDDL, typed facts or plain words. Every plan is replayed before it is returned. "
    "Read outcome first: unknown means that a limit was reached, not that no plan exists."
)


@cache
def _build() -> "FastMCP":
    # Imported only now, so that the engines load while FastMCP does.
    from mcp_shared.serving import Artifacts, build_server

    artifacts = Artifacts(SERVICE.output_folder, MARKER)
    return build_server(TITLE, version(NAME), INSTRUCTIONS, TOOLS, artifacts)


def __getattr__(name: str) -> "FastMCP":
    if name == "app":
        return _build()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _log_level() -> str:
    try:
        return load_config().log_level
    except Failure:  # each call reports it, where an agent can see it and a dead server could not
        return "INFO"


SERVICE = Service(
    NAME,
    RUNNER,
    build=_build,
    output_folder=lambda: load_config().output_root,
    env_file=env_file,
    log_level=_log_level,
)

generate_plan = generate_plan_response
plan_from_text = plan_from_text_response


def validate_config() -> dict[str, Any]:
    return VALIDATE_CONFIG.call_blocking({}).model_dump(mode="json")


def get_system_info() -> dict[str, Any]:
    return GET_SYSTEM_INFO.call_blocking({}).model_dump(mode="json")


def main() -> None:
    SERVICE.serve()


if __name__ == "__main__":
    main()
