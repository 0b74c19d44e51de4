"""Labelled states a second: `build_dataset`, beside a bare pytyr loop that solves each state.

Ours is timed from the call to the reply of a fresh server, with sampling, checks and files. The
peer gets an even sample of the same states, in one process, and is timed after its imports. It
runs blind A* and A* with LM-cut, and the faster counts. Its costs must equal ours.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pypddl.formalism import ParserOptions
from pytyr.formalism.planning import Parser
from pytyr.planning import ground, lifted
from pyyggdrasil.execution import ExecutionContext

from client import Server
from labelling_throughput import weighing

CONFIGS: dict[str, dict[str, int]] = {
    "blocksworld": {"num_blocks": 7},
    "ferry": {"num_cars": 5, "num_locations": 5},
    "transport": {"num_locations": 5, "num_trucks": 2, "num_packages": 3},
}


def problems(folder: Path, most: int) -> Iterator[tuple[str, float | None]]:
    """Each state as a problem of its own, and our cost-to-go."""
    tasks = {row["task"]: row for row in pq.read_table(folder / "tasks.parquet").to_pylist()}
    states = pq.read_table(folder / "states.parquet")
    for row in states.take(list(range(0, len(states), -(-len(states) // most)))).to_pylist():
        task = tasks[row["task"]]
        head = task["problem"].partition("(:init")[0]
        init, goal = " ".join(row["facts"] + task["static_facts"]), " ".join(task["goal"])
        yield f"{head}(:init {init}) (:goal (and {goal})))", row["cost_to_go"]


def peer_rate(domain: Path, states: list[tuple[str, float | None]], *, blind: bool) -> float:
    started, options, context = time.perf_counter(), ParserOptions(), ExecutionContext(1)
    parser = Parser(domain, options)
    for text, ours in states:
        problem = lifted.Task(parser.parse_task(text, None, options))
        task: Any = problem.instantiate_ground_task(context).task
        plan = ground.astar_eager.find_solution(
            task,
            ground.StateRepositoryFactory().create(task),
            ground.AxiomEvaluatorFactory().create(task, context),
            ground.SuccessorGeneratorFactory().create(task, context),
            ground.BlindHeuristic() if blind else ground.LMCutHeuristic(task, context),
            ground.astar_eager.Options(),
        ).plan
        if (theirs := None if plan is None else plan.get_length()) != ours:
            raise SystemExit(f"pytyr finds {theirs} and we have {ours} for\n{text}")
    return len(states) / (time.perf_counter() - started)


def compare(name: str, count: int, options: argparse.Namespace) -> str:
    shares = {"train": count - 2 * (count // 10), "validation": count // 10, "test": count // 10}
    splits = {split: {"configs": [CONFIGS[name]], "count": n} for split, n in shares.items() if n}
    cores = {"MCP_CORES": options.cores} if options.cores else {}
    with Server("pytyr-mcp", PYTYR_MCP_ROLE="all", PYTYR_MCP_TIMEOUT="86400", **cores) as server:
        server.call("tyr.planning.describe_generator", domain_name=name)
        with weighing(server.process.pid) as sizes:
            result = server.call(
                "tyr.planning.build_dataset",
                domain_name=name,
                output_dir="set",
                splits=splits,
                states=options.states,
            )
        exact = sum(each["exact"] for each in result["splits"].values())
        ours, peer, folder = exact / server.seconds, "not run | ", Path(result["output_dir"])
        if options.peer_states:
            states = list(problems(folder, options.peer_states))
            rate = max(peer_rate(folder / "domain.pddl", states, blind=x) for x in (True, False))
            peer = f"{rate:,.0f} | {ours / rate:.1f}"
    cells = f"{count:,} | {exact:,} | {server.seconds:.1f} s | {max(sizes) >> 20} MB | {ours:,.0f}"
    return f"| {name} | {cells} | {peer} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generators", nargs="*", default=list(CONFIGS))
    parser.add_argument("--counts", nargs="+", type=int, default=[100, 1000], help="of tasks")
    parser.add_argument("--states", choices=["plan", "siblings", "all"], default="siblings")
    parser.add_argument("--peer-states", type=int, default=100, help="0 leaves the peer out")
    parser.add_argument("--cores", help="for the server; all by default")
    options = parser.parse_args()
    print("| Generator | Tasks | Exact states | Time | Memory | States/s | Peer | Ratio |")
    print("|---" * 8 + "|")
    for name in options.generators:
        for count in options.counts:
            print(compare(name, count, options), flush=True)


if __name__ == "__main__":
    main()
