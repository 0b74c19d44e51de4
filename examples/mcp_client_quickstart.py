"""Start pddl-mcp, and ask it for a plan in words."""

import argparse
import asyncio
import os
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport

RIVER = (
    "A farmer has to ferry a wolf, a goat and a cabbage over a river. The boat holds him and one "
    "item. Left alone, the wolf eats the goat, and the goat eats the cabbage."
)


async def ask(text: str) -> int:
    command = ["-m", "pddl_mcp.server"]
    transport = StdioTransport(sys.executable, command, dict(os.environ), keep_alive=False)
    async with Client(transport) as client:
        reply = await client.call_tool("plan_from_text", {"text": text}, raise_on_error=False)
    result = reply.structured_content or {}
    print(f"{result['outcome']}: {result['explanation']}", *result["warnings"], sep="\n")
    return 0 if result["success"] else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", default=RIVER, help="the request; default: a river crossing")
    sys.exit(asyncio.run(ask(parser.parse_args().text)))
