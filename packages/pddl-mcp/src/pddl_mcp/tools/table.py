"""The table of tools."""

from typing import Any

from mcp_shared.tools import Tool
from pddl_mcp.tools.generate_plan import GENERATE_PLAN
from pddl_mcp.tools.get_system_info import system_info_tool
from pddl_mcp.tools.inspect_state import INSPECT_STATE
from pddl_mcp.tools.list_templates import LIST_TEMPLATES
from pddl_mcp.tools.plan_from_text import PLAN_FROM_TEXT
from pddl_mcp.tools.repair_plan import REPAIR_PLAN
from pddl_mcp.tools.validate_config import VALIDATE_CONFIG
from pddl_mcp.tools.validate_pddl import VALIDATE_PDDL
from pddl_mcp.tools.validate_plan import VALIDATE_PLAN

TOOLS: list[Tool[Any, Any]] = [
    PLAN_FROM_TEXT,
    GENERATE_PLAN,
    REPAIR_PLAN,
    LIST_TEMPLATES,
    VALIDATE_PDDL,
    VALIDATE_PLAN,
    INSPECT_STATE,
    VALIDATE_CONFIG,
]
GET_SYSTEM_INFO = system_info_tool([tool.name for tool in TOOLS])
TOOLS.append(GET_SYSTEM_INFO)
