"""The MCP server, and its tools as plain functions."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

from mcp_shared.serving import Artifacts, build_server
from pddl_mcp.config import NAME
from pddl_mcp.service import SERVICE
from pddl_mcp.tools import GET_SYSTEM_INFO, TOOLS, VALIDATE_CONFIG
from pddl_mcp.workflow import generate_plan_response, plan_from_text_response
from pddl_mcp.workflow.artifacts import MARKER
from pddl_mcp.workflow.status import TITLE

app = build_server(
    TITLE,
    version(NAME),
    "Plans for PDDL, typed facts or plain words. Every plan is replayed before it is returned. "
    "Read outcome first: unknown means that a limit was reached, not that no plan exists.",
    TOOLS,
    Artifacts(SERVICE.output_folder, MARKER),
)

generate_plan = generate_plan_response
plan_from_text = plan_from_text_response


def validate_config() -> dict[str, Any]:
    return VALIDATE_CONFIG.call_blocking({}).model_dump(mode="json")


def get_system_info() -> dict[str, Any]:
    return GET_SYSTEM_INFO.call_blocking({}).model_dump(mode="json")


def main() -> None:
    replace(SERVICE, build=lambda: app).serve()  # under `python -m`, this module has another name


if __name__ == "__main__":
    main()
