"""Building a server from tools, and serving it on stdio."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

import fastmcp
from fastmcp import Context, FastMCP
from fastmcp.server.dependencies import CurrentContext
from fastmcp.tools import Tool as FastMCPTool
from fastmcp.tools import ToolResult
from mcp_types import ToolAnnotations
from pydantic import PrivateAttr

from mcp_shared.contract import Outcome
from mcp_shared.jobs.progress import progress_to
from mcp_shared.serving.apps import offer_app
from mcp_shared.serving.artifacts import Artifacts
from mcp_shared.serving.schemas import input_schema, output_schema
from mcp_shared.tools import Tool

BACKGROUND_CALLS: set["asyncio.Task[Any]"] = set()


class ServedTool(FastMCPTool):
    """Validates nothing itself, so that a wrong argument is answered within the contract."""

    _tool: Tool[Any, Any] = PrivateAttr()

    @classmethod
    def of(cls, tool: Tool[Any, Any]) -> "ServedTool":
        served = cls(
            name=tool.name,
            description=tool.description,
            parameters=input_schema(tool.arguments),
            output_schema=output_schema(tool.result),
            annotations=ToolAnnotations(
                read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
            ),
        )
        served._tool = tool
        return served

    @property
    def may_run_long(self) -> bool:
        return self._tool.searches or not self._tool.read_only

    @property
    def has_page(self) -> bool:
        return self._tool.has_page

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        async with CurrentContext() as context:  # a task has none until it asks like this
            with _attended(context):
                result = await self._tool.call(arguments)
        return ToolResult(
            structured_content=result.model_dump(mode="json"),
            is_error=result.outcome is Outcome.ERROR,
        )


@contextmanager
def _attended(context: Context) -> Iterator[None]:
    """Pass a call's progress on, if anyone is listening."""
    steps = count(1)
    with ExitStack() as stack:
        if context.is_background_task and (call := asyncio.current_task()):
            BACKGROUND_CALLS.add(call)
            stack.callback(BACKGROUND_CALLS.discard, call)
        meta = context.request_context and context.request_context.meta
        # With no listener FastMCP would load Docket, only to find that none is there either.
        if context.is_background_task or "progressToken" in (meta or ()):
            stack.enter_context(
                progress_to(lambda message: context.report_progress(next(steps), message=message))
            )
        yield


def build_server(
    name: str,
    version: str,
    instructions: str,
    tools: Sequence[Tool[Any, Any]],
    artifacts: Artifacts | None = None,
) -> FastMCP:
    fastmcp.settings.check_for_updates = "off"
    served = [ServedTool.of(tool) for tool in tools]
    server = FastMCP(
        name,
        instructions,
        version=version,
        tools=served,
        mask_error_details=True,
        dereference_schemas=False,
    )
    offer_app(server, {tool.name for tool in tools if tool.has_page})
    if artifacts:
        artifacts.offer_on(server)
    return server


def serve_stdio(server: FastMCP) -> None:
    """Serve until the client closes standard input.

    While it serves, the MCP SDK keeps the protocol on a private descriptor and points
    descriptor 1 at stderr. Engines run in jobs, which have neither.
    """
    try:
        server.run("stdio", show_banner=False)
    finally:
        os.dup2(2, 1)  # the SDK has given descriptor 1 back, and buffered prints flush at exit
