"""`pytyr_mcp.server_info`, which every role has."""

from pydantic import Field

from mcp_shared.contract import Outcome, Result
from mcp_shared.tools import Tool
from pytyr_mcp.calls.arguments import DetailArguments
from pytyr_mcp.config import NAME, Config


class ServerInfo(Result):
    name: str = NAME
    role: str = ""
    allowed_tools: list[str] = Field(default_factory=list)
    workspace_root: str = ""
    output_root: str = ""


def server_info(config: Config, allowed_tools: list[str]) -> Tool[DetailArguments, ServerInfo]:
    async def describe(_: DetailArguments) -> ServerInfo:
        return ServerInfo(
            outcome=Outcome.OK,
            role=config.role,
            allowed_tools=allowed_tools,
            workspace_root=str(config.workspace_folder),
            output_root=str(config.output_folder),
        )

    description = "This server's role, the tools that the role allows, and where output goes."
    return Tool(
        "pytyr_mcp.server_info", description, DetailArguments, ServerInfo, describe, read_only=True
    )
