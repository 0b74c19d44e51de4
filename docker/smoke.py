"""Ask each server of a running compose stack for a checked answer, from the files in `examples`.

MCP_AUTH_TOKEN=... uv run docker/smoke.py [PDDL_PORT PYTYR_PORT SOLVER_PORT]
"""

import asyncio
import os
import sys
from typing import Any

import cyclopts
from fastmcp import Client

DOMAIN, PROBLEM = "pddl-mcp/ferry/domain.pddl", "pddl-mcp/ferry/problem.pddl"


async def ask(port: int, tool: str, **arguments: Any) -> bool:
    async with Client(f"http://127.0.0.1:{port}/mcp", auth=os.environ["MCP_AUTH_TOKEN"]) as client:
        result = (await client.call_tool_mcp(tool, arguments)).structured_content or {}
    checked = bool(result.get("verified"))
    print(f"{tool}: {result['outcome'] if checked else result}")
    return checked


async def main(pddl_port: int = 8001, pytyr_port: int = 8002, solver_port: int = 8003) -> None:
    proof = {"domain_file": DOMAIN, "problem_file": PROBLEM, "output_dir": "smoke"}
    checked = await asyncio.gather(
        ask(pddl_port, "generate_plan", task={"domain_path": DOMAIN, "problem_path": PROBLEM}),
        ask(pytyr_port, "tyr.planning.prove_solvability", **proof, max_time_seconds=60),
        ask(solver_port, "solve", specPath="solver-mcp/tasks-to-machines.json"),
    )
    if not all(checked):
        sys.exit("A server gave no checked answer.")


if __name__ == "__main__":
    cyclopts.run(main)
