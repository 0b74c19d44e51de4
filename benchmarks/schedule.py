"""solver-mcp's gap to the best known value on SCHEDULE specs, beside a CP-SAT model of each.

The data folder holds a folder for each public family, and best_known.tsv with the columns family,
file and best_known. The other families are generated, and their gaps are to the better of the two.
solver-mcp's time covers the whole call; the peer builds its model for free, and has the same cores.
"""

import argparse
import csv
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from assignment import percent, solve_watched
from client import Server
from schedule_families import GENERATED, READERS, Factory, Project
from solver_mcp.engines.precompile import compile_kernels

Instance = Project | Factory


def instances(data: Path, family: str) -> Iterator[tuple[str, Instance, float | None]]:
    if family in GENERATED:
        yield from ((name, make(), None) for name, make in GENERATED[family].items())
        return
    with (data / "best_known.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["family"] == family]
    for row in rows:
        yield row["file"], READERS[family](data / family / row["file"]), float(row["best_known"])


def measure(server: Server, instance: Instance, seconds: float) -> tuple[float, str]:
    """The cost, and the cells that say how it came about."""
    result, memory = solve_watched(server, spec=instance.spec(), timeLimitSeconds=seconds)
    spans = sorted((result.get("schedule") or {}).items(), key=lambda each: int(each[0]))
    plan = [(int(result["assignments"][name]), span["start"]) for name, span in spans]
    return instance.cost(plan), f"{result['outcome']} | {server.seconds:.1f} s | {memory:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("families", nargs="*", default=[*READERS, *GENERATED])
    parser.add_argument("--instances", nargs="+", default=[""], help="parts of their names")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    options = parser.parse_args()
    compile_kernels(["shops", "projects"])
    print("| Instance | solver-mcp | Gap | Outcome | Time | Memory | CP-SAT | Its gap |")
    print("|---" * 8 + "|")
    with Server("solver-mcp", MCP_CORES=str(options.cores)) as server:
        server.call("modeling_guide")
        for family in options.families:
            gaps = []
            for name, instance, best in instances(options.data, family):
                if any(part in name for part in options.instances):
                    cost, cells = measure(server, instance, options.seconds)
                    costs = cost, instance.cost(instance.ask_peer(options.seconds, options.cores))
                    gaps.append([100 * (each / (best or min(costs)) - 1) for each in costs])
                    ours, peer = map(percent, gaps[-1])
                    print(
                        f"| {name} | {cost} | {ours} | {cells} | {costs[1]} | {peer} |", flush=True
                    )
            if gaps:
                ours, peer = (percent(mean(column)) for column in zip(*gaps, strict=True))
                print(f"| **{family}, mean** | | **{ours}** | | | | | {peer} |")


if __name__ == "__main__":
    main()
