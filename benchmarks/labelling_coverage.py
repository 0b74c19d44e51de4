"""Tasks that pytyr-mcp settles within a budget, beside bare pytyr's lifted greedy search with hFF.

A table is tab-separated, with domain_file and problem_file relative to it, unsolvable (0 or 1)
and optimal_cost (or empty). Any verdict that contradicts it is reported as wrong.
"""

import argparse
import csv
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from client import ENVIRONMENT, Server

PEER = [sys.executable, str(Path(__file__).with_name("labelling_peer.py"))]
PEER_START_SECONDS = 0.5  # its own budget is soft and covers only the search


def peer_settles(domain: str, problem: str, seconds: float, threads: int) -> bool:
    command = [*PEER, "settle", domain, problem, str(seconds), str(threads)]
    try:
        ended = subprocess.run(
            command, capture_output=True, env=ENVIRONMENT, timeout=seconds + PEER_START_SECONDS
        )
    except subprocess.TimeoutExpired:
        return False
    return ended.stdout.strip() in (b"SOLVED", b"UNSOLVABLE", b"EXHAUSTED")


def contradicts(result: dict[str, Any], row: dict[str, str]) -> bool:
    if result["outcome"] == "optimal" and row["optimal_cost"]:
        return bool(result["plan_cost"] != float(row["optimal_cost"]))
    denied = result["outcome"] == "unsolvable"
    return bool(result["solved"] if row["unsolvable"] == "1" else denied)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--optimal", action="store_true")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--part", nargs=2, type=int, default=(1, 1), metavar=("K", "OF"))
    options = parser.parse_args()
    rows = [
        row | {k: str(table.resolve().parent / row[k]) for k in ("domain_file", "problem_file")}
        for table in options.tables
        for row in csv.DictReader(table.read_text("utf-8-sig").splitlines(), delimiter="\t")
    ][options.part[0] - 1 :: options.part[1]]
    totals: Counter[str] = Counter()
    print(
        "| Task | Outcome | Verified | Seconds | Peer settles | Wrong |\n|---|---|---|---|---|---|"
    )
    with Server("pytyr-mcp", PYTYR_MCP_ROLE="all") as server:
        for row in rows:
            domain, problem = row["domain_file"], row["problem_file"]
            result = server.call(
                "tyr.planning.prove_solvability",
                domain_file=domain,
                problem_file=problem,
                output_dir="proofs",
                max_time_seconds=options.seconds,
                num_threads=options.threads,
                optimal=options.optimal,
            )
            ours = result["solved"] or result["outcome"] == "unsolvable"
            limits = options.seconds, options.threads
            peer = None if options.no_peer else peer_settles(domain, problem, *limits)
            wrong = contradicts(result, row)
            totals.update(tasks=1, ours=int(ours), peer=int(bool(peer)), wrong=int(wrong))
            print(
                f"| {'/'.join(Path(problem).parts[-2:])} | {result['outcome']} "
                f"| {result['verified']} | {server.seconds:.2f} | {peer} | {wrong} |",
                flush=True,
            )
    print(f"\n{dict(totals)}")


if __name__ == "__main__":
    main()
