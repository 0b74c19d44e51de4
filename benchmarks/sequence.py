"""solver-mcp's gap to the best known value, beside PyVRP on routes and CP-SAT on job shops.

The data folder holds a folder for each family, and best_known.tsv with the columns family, file
and best_known. solver-mcp's time covers the whole call; the peer builds its model for free, and
has the same cores. Grounding is the time of a whole call of validate_spec.
"""

import argparse
import csv
import os
from pathlib import Path
from statistics import mean

from assignment import percent, solve_watched
from client import Server
from fleet_families import FLEET_FAMILIES
from sequence_families import FAMILIES, RELOAD, Instance
from solver_mcp.engines.precompile import compile_kernels


def measure(server: Server, instance: Instance, seconds: float) -> tuple[float, str]:
    """The cost, and the cells that say how it came about."""
    spec = instance.spec()
    server.call("validate_spec", spec=spec)
    grounding = server.seconds
    result, memory = solve_watched(server, spec=spec, timeLimitSeconds=seconds)
    trips = result.get("trips") or {x: [own] for x, own in (result.get("sequences") or {}).items()}
    days = (trips.get(value["id"], []) for value in spec["values"])
    lists = [[int(x) for trip in day for x in (RELOAD, *trip)][1:] for day in days]
    cells = f"{result['outcome']} | {grounding:.2f} s | {server.seconds:.1f} s | {memory:.0f} MB"
    return instance.cost(lists), cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("families", nargs="*", help="default: all that the folder has")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the instances' names")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with (options.data / "best_known.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    families = FAMILIES | FLEET_FAMILIES
    rows = [row for row in rows if any(part in row["file"] for part in options.only)]
    compile_kernels()
    print("| Instance | solver-mcp | Outcome | Grounding | Time | Memory | Peer | Peer's gap |")
    print("|---" * 8 + "|")
    with Server("solver-mcp", MCP_CORES=str(options.cores)) as server:
        server.call("modeling_guide")
        for family in options.families or families:
            if all(row["family"] != family for row in rows):
                continue
            gaps = []
            for row in (row for row in rows if row["family"] == family):
                instance = families[family](
                    Path(os.path.normpath(options.data / family / row["file"]))
                )
                cost, cells = measure(server, instance, options.seconds)
                costs = cost, instance.cost(instance.ask_peer(options.seconds, options.cores))
                gaps.append([100 * (each / float(row["best_known"]) - 1) for each in costs])
                ours, peer = map(percent, gaps[-1])
                print(
                    f"| {row['file']} | {ours} | {cells} | {instance.peer} | {peer} |", flush=True
                )
            ours, peer = (percent(mean(column)) for column in zip(*gaps, strict=True))
            print(f"| **{family}, mean** | **{ours}** | | | | | | {peer} |")


if __name__ == "__main__":
    main()
