"""An MCP server that solves assignment, routing and scheduling problems from a spec."""

import sys
from pathlib import Path

# A built distribution carries mcp_shared here; a checkout has it on the path already.
if (_vendor := Path(__file__).with_name("_vendor")).is_dir():
    sys.path.insert(0, str(_vendor))
