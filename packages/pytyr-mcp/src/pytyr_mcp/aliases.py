"""Calls under the spelling of a tool's name that the server does not list."""

from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from mcp_types import CallToolRequestParams

from pytyr_mcp.tools import Toolbox


class EitherSpelling(Middleware):
    """Only renames. A tool outside the role was never registered, so no name can reach it."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        if tool := self._toolbox.find(context.message.name):
            context = context.copy(message=context.message.model_copy(update={"name": tool.name}))
        return await call_next(context)
