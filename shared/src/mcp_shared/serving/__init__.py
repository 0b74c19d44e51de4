"""Tools as an MCP server. Only this package imports FastMCP."""

from mcp_shared.serving.artifacts import Artifacts
from mcp_shared.serving.server import build_server, serve_stdio

__all__ = ["Artifacts", "build_server", "serve_stdio"]
