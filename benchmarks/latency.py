"""Start to tool list, and a warm call on a tiny task, beside an empty FastMCP server."""

import argparse
import json
import sys
from statistics import median, quantiles
from typing import Any

from client import ROOT, Server

EMPTY = """
from fastmcp import FastMCP
app = FastMCP("empty")
app.tool(lambda: {"verified": True}, name="nothing")
app.run(show_banner=False)
"""
DOMAIN, PROBLEM = (str(ROOT / f"examples/pddl-mcp/ferry/{n}.pddl") for n in ("domain", "problem"))
SPEC = str(ROOT / "examples/solver-mcp/tasks-to-machines.json")
CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "empty FastMCP": ("nothing", {}),
    "pddl-mcp": ("generate_plan", {"task": {"domain_path": DOMAIN, "problem_path": PROBLEM}}),
    "pytyr-mcp": (
        "tyr.planning.prove_solvability",
        {"domain_file": DOMAIN, "problem_file": PROBLEM, "output_dir": "proof"},
    ),
    "solver-mcp": ("solve", {"specPath": SPEC}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--starts", type=int, default=7)
    parser.add_argument("--calls", type=int, default=10, help="warm calls after each start")
    options = parser.parse_args()
    starts: dict[str, list[float]] = {name: [] for name in CALLS}
    calls: dict[str, list[float]] = {name: [] for name in CALLS}
    sizes = {}
    for _ in range(options.starts + 1):  # in turn, so that a slow spell hits all alike
        for name, (tool, arguments) in CALLS.items():
            command = name if name.endswith("-mcp") else [sys.executable, "-c", EMPTY]
            with Server(command, PYTYR_MCP_ROLE="all") as server:
                starts[name].append(server.seconds)
                sizes[name] = len(json.dumps(server.tools, separators=(",", ":")))
                server.call(tool, **arguments)
                for _ in range(options.calls):
                    if not server.call(tool, **arguments)["verified"]:
                        raise SystemExit(f"{name} gave no checked answer")
                    calls[name].append(1000 * server.seconds)
    empty = median(starts["empty FastMCP"][1:])  # the first start may compile bytecode
    print("| Server | Start | Over empty | Warm call, median | 90th percentile | Tool list |")
    print("|---|---|---|---|---|---|")
    for name in CALLS:
        start, slow = median(starts[name][1:]), quantiles(calls[name], n=10)[-1]
        print(
            f"| {name} | {start:.2f} s | {start - empty:+.2f} s | {median(calls[name]):.0f} ms "
            f"| {slow:.0f} ms | {sizes[name]:,} characters |"
        )


if __name__ == "__main__":
    main()
