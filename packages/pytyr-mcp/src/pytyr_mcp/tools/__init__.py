"""The tools, one file each, and the table that says which role has which."""

from pytyr_mcp.tools.table import Toolbox

__all__ = ["Toolbox"]
