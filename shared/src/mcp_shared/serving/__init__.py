"""Tools as an MCP server. Only this package imports FastMCP."""

from mcp_shared.serving.server import build_server, serve_stdio

__all__ = ["build_server", "serve_stdio"]
