"""The MCP tasks extension: a client that asks for it gets a handle at once, and polls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from fastmcp import Context, FastMCP
from fastmcp.server.extensions import ToolCallContinuation, ToolCallOutcome
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension
from mcp_types import CallToolRequestParams

from mcp_shared.serving import apps
from mcp_shared.serving.server import BACKGROUND_CALLS, ServedTool

_POLL_INTERVAL = timedelta(seconds=1)
_MOST_CALLS = 10_000  # the runner's queue is the limit, and answers "busy" at once


class _Tasks(TasksExtension):
    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        for tool in await self.server.local_provider.list_tools():
            if isinstance(tool, ServedTool) and tool.may_run_long:
                tool.task_config = TaskConfig(mode="optional", poll_interval=_POLL_INTERVAL)
        async with super().lifespan():
            try:
                yield
            finally:  # else the server would outlive its client until the last deadline
                for call in list(BACKGROUND_CALLS):
                    call.cancel()

    async def intercept_tool_call(
        self, params: CallToolRequestParams, context: Context, call_next: ToolCallContinuation
    ) -> ToolCallOutcome:
        """A page travels only with a direct reply, so a client that would show one gets that."""
        if context.client_supports_extension(apps.EXTENSION):
            tool = await self.server.get_tool(params.name)
            if isinstance(tool, ServedTool) and tool.has_page:
                return await call_next()
        return await super().intercept_tool_call(params, context, call_next)


def enable_tasks(server: FastMCP) -> None:
    """The call stays in this process, which has the files. Its jobs go wherever others do."""
    server.add_extension(_Tasks(url="memory://", concurrency=_MOST_CALLS))
