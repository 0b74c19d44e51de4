"""An MCP server that turns PDDL into checked plans."""

import sys
from pathlib import Path

# A built distribution carries mcp_shared here; a checkout has it on the path already.
if (_vendor := Path(__file__).with_name("_vendor")).is_dir():
    sys.path.insert(0, str(_vendor))

from pddl_mcp.workflow import generate_plan_response, plan_from_text_response

__all__ = ["generate_plan_response", "plan_from_text_response"]
