"""Calls under the spelling of a tool's name that the server does not list."""

from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from mcp_types import CallToolRequestParams

from pytyr_mcp.tools.table import Toolbox


class EitherSpelling(Middleware):
    """Renames or explains. A tool outside the role was never registered, so no name reaches it."""

    def __init__(self, toolbox: Toolbox, role: str) -> None:
        self._toolbox, self._role = toolbox, role

    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        if self._toolbox.forbids(name := context.message.name):
            allowed = ", ".join(tool.name for tool in self._toolbox.tools)
            raise ToolError(
                f"Unknown tool here: this server's role, {self._role}, forbids {name}. "
                f"It may call {allowed}."
            )
        if tool := self._toolbox.find(name):
            context = context.copy(message=context.message.model_copy(update={"name": tool.name}))
        return await call_next(context)
