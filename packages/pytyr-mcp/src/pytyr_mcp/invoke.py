"""`pytyr-mcp-invoke`: one call from a command line, under the same roles as the server."""

import asyncio
import json
import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from mcp_shared.contract import Failure
from pytyr_mcp.config import load_config
from pytyr_mcp.runner import READY, RUNNER, Nothing


def main() -> None:
    """Exits with 0 for any result, 2 for a usage or role error and 1 for an exception."""
    parser = _parser()
    options = parser.parse_args()
    try:
        config = load_config()
    except Failure as failure:
        parser.error(str(failure))
    RUNNER.warm_up()
    from pytyr_mcp.tools.table import Toolbox  # only now, so that the engine loads meanwhile

    printed: list[str] = []
    toolbox = Toolbox.for_command_line(config, printed.append)
    tool = toolbox.find(options.tool)
    if tool is None:
        allowed = ", ".join(each.name for each in toolbox.tools) or "no tool here"
        parser.error(f"the role {config.role} has no tool {options.tool!r}; it may call {allowed}")

    async def call() -> dict[str, Any]:
        await RUNNER.run(READY, Nothing(), config.timeout)  # loading is no part of a task's budget
        return dict((await tool.call(options.args_json)).model_dump(mode="json"))

    result = asyncio.run(call())
    if any(printed):
        result["_tool_stdout"] = "".join(printed)
    text = json.dumps(result, indent=2, sort_keys=True)
    if options.result_json is None:
        print(text)
        return
    options.result_json.parent.mkdir(parents=True, exist_ok=True)
    with options.result_json.open("x", encoding="utf-8") as file:
        print(text, file=file)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="pytyr-mcp-invoke",
        description="Call one tool of the role in PYTYR_MCP_ROLE, and print its result as JSON.",
    )
    parser.add_argument("tool", metavar="TOOL", help="such as tyr.planning.prove_solvability")
    parser.add_argument(
        "--args-json", metavar="OBJECT", required=True, type=_json_object, help="its arguments"
    )
    parser.add_argument(
        "--result-json", metavar="FILE", type=_new_file, help="a new file, in place of stdout"
    )
    return parser


def _json_object(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise ArgumentTypeError(f"not JSON: {fault}") from None
    if not isinstance(arguments, dict):
        raise ArgumentTypeError('must be a JSON object, such as {"output_dir": "out"}')
    return arguments


def _new_file(name: str) -> Path:
    if os.path.lexists(Path(name)):
        raise ArgumentTypeError(f"{name!r} exists already; name a new file")
    return Path(name)
