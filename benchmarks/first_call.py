"""The first answer after an install beside a later one; and each example on a busy machine."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from client import ROOT, Server
from solver_mcp.engines.precompile import compile_kernels

EXAMPLES = ROOT / "examples/solver-mcp"


def fleet(stops: int = 200) -> dict[str, Any]:
    draw = random.Random(0)

    def stop() -> dict[str, int]:
        return {"x": draw.randrange(1000), "y": draw.randrange(1000), "load": draw.randint(1, 20)}

    distance = "round(hypot(a.attrs.x - b.attrs.x, a.attrs.y - b.attrs.y))"
    fits = {"type": "group_sum", "groupBy": "value.id", "sumExpr": "entity.attrs.load", "max": 150}
    return {
        "archetype": "SEQUENCE",
        "sequence": {"travel": distance, "closed": True},
        "entities": [{"id": f"stop{n}", "attrs": stop()} for n in range(stops)],
        "values": [{"id": f"van{n}", "attrs": {"x": 500, "y": 500}} for n in range(stops // 10)],
        "constraints": [{"id": "fits", **fits}, {"id": "distance", "type": "travel"}],
    }


def row(name: str, result: dict[str, Any]) -> str:
    left_out = sum(value is None for value in result["assignments"].values())
    found_by = (result["solverStats"] or {}).get("solver")
    score = json.dumps(result["score"])
    return f"| {name} | {result['outcome']} | {left_out} | {score} | {found_by} |"


@contextmanager
def busy_cores() -> Iterator[None]:
    spin = [sys.executable, "-c", "while True: pass"]
    others = [subprocess.Popen(spin, start_new_session=True) for _ in range(os.cpu_count() or 1)]
    try:
        yield
    finally:
        for each in others:
            each.kill()
            each.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--busy", action="store_true", help="solve each example beside other work")
    options = parser.parse_args()
    compile_kernels()
    print("| Call | Outcome | Unassigned | Score | Found by |\n|---|---|---|---|---|")
    if options.busy:
        with busy_cores(), Server("solver-mcp") as server:
            for path in sorted(EXAMPLES.rglob("*.json")):
                print(row(path.stem, server.call("solve", specPath=str(path))), flush=True)
        return
    calls: dict[str, dict[str, Any]] = {
        "roster": {"specPath": str(EXAMPLES / "nurse-roster/roster.json")},
        "200 stops": {"spec": fleet()},
    }
    for name, arguments in calls.items():
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty,
            Server("solver-mcp", SOLVER_MCP_CACHE_DIR=empty) as server,
        ):
            print(row(f"{name}, first", server.call("solve", **arguments)), flush=True)
        with Server("solver-mcp") as server:
            print(row(f"{name}, compiled", server.call("solve", **arguments)), flush=True)


if __name__ == "__main__":
    main()
