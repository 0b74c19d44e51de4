"""Sampling and labelling many small tasks, beside a bare single-process pytyr loop.

Ours is timed from the first call to the last reply, and the peer from after its imports.
Memory is the peak of the proportional set sizes of the server and all its processes.
"""

import argparse
import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from client import ENVIRONMENT, Server

PEER = [sys.executable, str(Path(__file__).with_name("labelling_peer.py"))]


@contextmanager
def weighing(pid: int) -> Iterator[list[int]]:
    sizes, done = [0], threading.Event()

    def weigh() -> None:
        while not done.wait(1):
            with suppress(psutil.Error):
                family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
                sizes.append(sum(each.memory_full_info().pss for each in family))

    threading.Thread(target=weigh, daemon=True).start()
    yield sizes
    done.set()


def compare(name: str, count: int, with_peer: bool) -> str:
    with Server("pytyr-mcp", PYTYR_MCP_ROLE="all") as server:
        config = server.call("tyr.planning.describe_generator", domain_name=name)["example_config"]
        with weighing(server.process.pid) as sizes:
            sample = server.call(
                "tyr.planning.sample_generator",
                domain_name=name,
                output_dir="tasks",
                batch_name="train",
                configs=[config],
                count=count,
            )
            sampling = server.seconds
            labels = server.call(
                "tyr.planning.prove_batch",
                domain_file=sample["domain_path"],
                problem_dir=sample["problem_dir"],
                output_dir="labels",
            )
    settled = labels["counts"]["solved"] + labels["counts"]["unsolvable"]
    ours = f"{sampling:.1f} + {server.seconds:.1f} = {sampling + server.seconds:.1f} s"
    peer = "not run"
    if with_peer:
        command = [*PEER, "loop", name, json.dumps(config), str(count)]
        theirs, seconds = subprocess.check_output(command, env=ENVIRONMENT).split()
        peer = f"{float(seconds):.1f} s, {int(theirs):,} settled"
    return f"| {name} | {count:,} | {ours}, {settled:,} settled | {max(sizes) >> 20} MB | {peer} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generators", nargs="*", default=["blocksworld", "ferry", "miconic"])
    parser.add_argument("--counts", nargs="+", type=int, default=[1000])
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    print("| Generator | Tasks | Sampling + labelling | Memory | Peer |\n|---|---|---|---|---|")
    for name in options.generators:
        for count in options.counts:
            print(compare(name, count, not options.no_peer), flush=True)


if __name__ == "__main__":
    main()
