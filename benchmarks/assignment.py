"""solver-mcp's gap to the best known value, beside a textbook CP-SAT model of each instance.

The data folder holds a folder for each family, and best_known.tsv with the columns family, file
and best_known. solver-mcp's time covers the whole call; the peer builds its model for free.
"""

import argparse
import csv
import math
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from statistics import mean
from typing import Any

import psutil
from ortools.sat.python import cp_model

from assignment_courses import CourseTimetabling
from assignment_families import TEXTBOOK, Instance
from assignment_nurses import NurseRostering
from client import Server
from solver_mcp.engines.precompile import compile_kernels

FAMILIES = TEXTBOOK | {"nurse": NurseRostering, "courses": CourseTimetabling}


def solve_watched(server: Server, **arguments: Any) -> tuple[dict[str, Any], float]:
    """The result, and the most megabytes that the server's processes held at once."""
    parent, peak = psutil.Process(server.process.pid), 0
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(server.call, "solve", **arguments)
        while not wait([call], 0.1).done:
            with suppress(psutil.Error):
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
    return call.result(), peak / 2**20


def peer_cost(instance: Instance, seconds: float, workers: int) -> float:
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    values = instance.textbook(model)
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, workers
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return math.inf
    return instance.cost(instance.choice_of([solver.value(each) for each in values]))


def percent(gap: float) -> str:
    if math.isnan(gap):
        return "not run"
    return f"{gap:.2f}%" if math.isfinite(gap) else "no answer"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("families", nargs="*", help="default: all that the table has")
    parser.add_argument("--instances", nargs="+", default=["*"], help="patterns of file names")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--workers", type=int, default=8, help="of the peer; 0 leaves it out")
    options = parser.parse_args()
    with (options.data / "best_known.tsv").open() as table:
        rows = [
            row
            for row in csv.DictReader(table, delimiter="\t")
            if row["family"] in (options.families or FAMILIES)
            and any(fnmatch(row["file"], pattern) for pattern in options.instances)
        ]
    compile_kernels()
    print("| Instance | Cost | Gap | Outcome | Time | Memory | CP-SAT's gap |\n" + "|---" * 7 + "|")
    with Server("solver-mcp") as server:
        server.call("modeling_guide")
        for family in dict.fromkeys(row["family"] for row in rows):
            gaps = []
            for row in (row for row in rows if row["family"] == family):
                instance = FAMILIES[family](options.data / family / row["file"])
                result, memory = solve_watched(
                    server, spec=instance.spec(), timeLimitSeconds=options.seconds
                )
                chosen = result["assignments"]
                choice = [int(chosen[str(number)]) for number in range(len(chosen))]
                costs = (
                    instance.cost(choice) if chosen else math.inf,
                    peer_cost(instance, options.seconds, options.workers)
                    if options.workers
                    else math.nan,
                )
                gaps.append([100 * (cost / float(row["best_known"]) - 1) for cost in costs])
                ours, peer = map(percent, gaps[-1])
                print(
                    f"| {row['file']} | {costs[0]:g} | {ours} | {result['outcome']} "
                    f"| {server.seconds:.1f} s | {memory:.0f} MB | {peer} |",
                    flush=True,
                )
            ours, peer = (percent(mean(column)) for column in zip(*gaps, strict=True))
            print(f"| **{family}, mean** | | **{ours}** | | | | {peer} |")


if __name__ == "__main__":
    main()
