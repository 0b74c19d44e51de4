"""A call's page as an MCP App. A client that shows none gets not a byte more."""

import gzip
import secrets
from base64 import b64encode
from collections.abc import Collection, Sequence

from fastmcp import FastMCP
from fastmcp.resources import ResourceResult
from fastmcp.server.dependencies import get_context
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import Tool, ToolResult
from mcp_types import (
    CallToolRequestParams,
    ListToolsRequest,
    ReadResourceRequestParams,
    TextContent,
)

from mcp_shared.contract import Result
from mcp_shared.pages import pages_to, sparing_the_answer
from mcp_shared.pages.page import Page
from mcp_shared.pages.rendering import app_document, body_of

EXTENSION = "io.modelcontextprotocol/ui"
APP_URI = "ui://report/app.html"
BODY_KEY = "report/body"
"""In a result's `_meta`, which is for the client and not for its model."""
PAGES_URI = "ui://report/pages/"
"""Claude Desktop hands an app only `content`, so that names the page as a resource too."""
_PAGES_KEPT = 32


def offer_app(server: FastMCP, tool_names: Collection[str]) -> None:
    @server.resource(APP_URI, name="report", meta={"ui": {"prefersBorder": True}})
    def app() -> str:
        """Shows the report of a call."""
        return app_document()

    server.add_middleware(_Pages(server.name, tool_names))


class _Pages(Middleware):
    def __init__(self, server_name: str, tool_names: Collection[str]) -> None:
        self._server_name, self._tool_names = server_name, tool_names
        self._pages: dict[str, str] = {}

    async def on_read_resource(
        self,
        context: MiddlewareContext[ReadResourceRequestParams],
        call_next: CallNext[ReadResourceRequestParams, ResourceResult],
    ) -> ResourceResult:
        packed = self._pages.get(str(context.message.uri))
        return ResourceResult(packed) if packed else await call_next(context)

    async def on_list_tools(
        self,
        context: MiddlewareContext[ListToolsRequest],
        call_next: CallNext[ListToolsRequest, Sequence[Tool]],
    ) -> Sequence[Tool]:
        link = {"ui": {"resourceUri": APP_URI}}
        return [
            tool.model_copy(update={"meta": (tool.meta or {}) | link})
            if self._is_shown(tool.name)
            else tool
            for tool in await call_next(context)
        ]

    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        if not self._is_shown(context.message.name):
            return await call_next(context)
        bodies: list[str] = []
        with pages_to(bodies.append):
            result = await call_next(context)
        with sparing_the_answer():
            body = bodies[-1] if bodies else self._bare_page(context.message.name, result)
            packed = b64encode(gzip.compress(body.encode(errors="replace"), 5)).decode()
            result.meta = (result.meta or {}) | {BODY_KEY: packed}
            uri = PAGES_URI + secrets.token_hex(16)
            self._pages = dict([*self._pages.items(), (uri, packed)][-_PAGES_KEPT:])
            result.content = [*result.content, TextContent(type="text", text=uri)]
        return result

    def _is_shown(self, tool_name: str) -> bool:
        return tool_name in self._tool_names and get_context().client_supports_extension(EXTENSION)

    def _bare_page(self, tool_name: str, result: ToolResult) -> str:
        """For a call that ended before it had a run folder."""
        verdict = Result.model_validate(result.structured_content)
        return body_of(Page(self._server_name, tool_name, verdict))
