"""`get_system_info`: what the server says about itself."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp_shared.contract import (
    Outcome,
)
from mcp_shared.tools import Tool
from pddl_mcp.config import NAME, TITLE, load_config
from pddl_mcp.engines.installation import is_installed
from pddl_mcp.tools.common import (
    NoArguments,
    WithOlderKeys,
)


class SystemInfo(WithOlderKeys):
    server_info: dict[str, Any] = {}
    system_info: dict[str, Any] = {}


def system_info_tool(others: list[str]) -> Tool[NoArguments, SystemInfo]:
    """`others` names the server's other tools."""
    name = "get_system_info"

    async def get_system_info(_: NoArguments) -> SystemInfo:
        return _report([*others, name])

    about = "Show the server's version, tools, engines and platform."
    return Tool(name, about, NoArguments, SystemInfo, get_system_info, read_only=True)


def _report(tools: list[str]) -> SystemInfo:
    engines = {"fast-downward": "up_fast_downward", **{n: n for n in ("kairos", "pytyr", "z3")}}
    return SystemInfo(
        outcome=Outcome.OK,
        server_info={
            "name": TITLE,
            "version": version(NAME),
            "framework": "FastMCP",
            "capabilities": tools,
            "engines": [name for name, package in engines.items() if is_installed(package)],
        },
        system_info={
            "platform": platform.platform(),
            "python_version": platform.python_version(),
            "project_root": str(Path.cwd()),
            "output_dir": str(load_config().output_root),
        },
    )
