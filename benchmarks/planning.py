"""Planning tasks through pddl-mcp, beside Fast Downward's driver and Kairos's command line.

TASKS is a tab-separated table with the columns domain_file and problem_file, relative to it.
"""

import argparse
import csv
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import geometric_mean

from client import ENVIRONMENT, Server
from pddl_mcp.engines.installation import bundled_fast_downward

OURS = "pddl-mcp"


def peer_command(peer: str, quality: str, domain: Path, problem: Path) -> list[str | Path]:
    if peer == "kairos":
        stop = ["--no-anytime"] if quality == "fast" else []
        return [Path(sys.executable).with_name("kairos"), domain, problem, *stop]
    binary = bundled_fast_downward()
    assert binary
    alias = "lama-first" if quality == "fast" else "seq-opt-lmcut"
    return [
        sys.executable,
        binary.parents[3] / "fast-downward.py",
        "--alias",
        alias,
        domain,
        problem,
    ]


def time_peer(command: list[str | Path], limit: float) -> float | None:
    """Both peers exit with 0 for a plan, and with 10 or 11 for a proof that there is none."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        alarm = threading.Timer(limit, os.killpg, [process.pid, signal.SIGKILL])
        alarm.start()
        settled = process.wait() in (0, 10, 11)
        alarm.cancel()
        return time.perf_counter() - started if settled else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--quality", choices=["fast", "optimal"], default="fast")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--peers", nargs="*", default=["fast-downward", "kairos"])
    parser.add_argument("--only", nargs="*", default=[""], help="parts of problem files' names")
    options = parser.parse_args()
    with options.tasks.open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    rows = [row for row in rows if any(part in row["problem_file"] for part in options.only)]
    settling = {"optimal", "unsolvable", *(["solved"] if options.quality == "fast" else [])}
    times: dict[str, list[float | None]] = {name: [] for name in (OURS, *options.peers)}
    with Server(OURS) as server:
        for row in rows:
            domain, problem = (
                options.tasks.resolve().parent / row[f"{n}_file"] for n in ("domain", "problem")
            )
            task = {"domain_path": str(domain), "problem_path": str(problem)}
            limits = {"quality": options.quality, "time_limit": options.seconds}
            result = server.call("generate_plan", task=task | limits)
            times[OURS].append(server.seconds if result["outcome"] in settling else None)
            for peer in options.peers:
                command = peer_command(peer, options.quality, domain, problem)
                times[peer].append(time_peer(command, options.seconds))
            latest = (f"{name} {each[-1] or float('nan'):5.2f}" for name, each in times.items())
            print(f"{row['problem_file'][:44]:44}", *latest, result["outcome"], result["engine"])
    for name, theirs in times.items():
        both = [(a, b) for a, b in zip(times[OURS], theirs, strict=True) if a and b]
        ratio = geometric_mean(b / a for a, b in both) if both else float("nan")
        settled = sum(map(bool, theirs))
        print(f"{name}: settled {settled} of {len(rows)}, in {ratio:.2f} times our time")


if __name__ == "__main__":
    main()
