"""The table of tools."""

from typing import Any

from mcp_shared.tools import Tool
from pddl_mcp.arguments import NoArguments
from pddl_mcp.results import ConfigReport, SystemInfo
from pddl_mcp.workflow.checking import INSPECT_STATE, VALIDATE_PDDL, VALIDATE_PLAN
from pddl_mcp.workflow.planning import GENERATE_PLAN, LIST_TEMPLATES, PLAN_FROM_TEXT
from pddl_mcp.workflow.status import report_config, report_system


async def _validate_config(_: NoArguments) -> ConfigReport:
    return report_config()


async def _get_system_info(_: NoArguments) -> SystemInfo:
    return report_system(tool.name for tool in TOOLS)


VALIDATE_CONFIG = Tool(
    "validate_config",
    "Show the settings in force, and any that are wrong.",
    NoArguments,
    ConfigReport,
    _validate_config,
    read_only=True,
)
GET_SYSTEM_INFO = Tool(
    "get_system_info",
    "Show the server's version, tools, engines and platform.",
    NoArguments,
    SystemInfo,
    _get_system_info,
    read_only=True,
)

TOOLS: list[Tool[Any, Any]] = [
    PLAN_FROM_TEXT,
    GENERATE_PLAN,
    LIST_TEMPLATES,
    VALIDATE_PDDL,
    VALIDATE_PLAN,
    INSPECT_STATE,
    VALIDATE_CONFIG,
    GET_SYSTEM_INFO,
]
