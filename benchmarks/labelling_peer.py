"""The peer of the labelling benchmarks: bare pytyr, lifted lazy greedy search with hFF."""

import argparse
import time
from datetime import timedelta
from importlib import import_module
from json import loads
from pathlib import Path

from pypddl.formalism import ParserOptions
from pytyr.formalism.planning import Parser
from pytyr.planning import SearchBudget, lifted
from pyyggdrasil.execution import ExecutionContext

SETTLED = ("SOLVED", "UNSOLVABLE", "EXHAUSTED")


def search(task: lifted.Task, context: ExecutionContext, seconds: float) -> lifted.SearchResult:
    options = lifted.gbfs_lazy.Options()
    options.search_budget = SearchBudget(100_000, timedelta(seconds=seconds))
    return lifted.gbfs_lazy.find_solution(
        task,
        lifted.StateRepositoryFactory().create(task),
        lifted.AxiomEvaluatorFactory().create(task, context),
        lifted.SuccessorGeneratorFactory().create(task, context),
        lifted.FFRPGHeuristic(task, context),
        options,
    )


def settle(domain: str, problem: str, seconds: str, threads: str) -> None:
    options = ParserOptions()
    task = lifted.Task(Parser(domain, options).parse_task(problem, options))
    print(search(task, ExecutionContext(int(threads)), float(seconds)).status.name)


def loop(name: str, config: str, count: str) -> None:
    """Generate and solve in memory, with the domain parsed once. Nothing is checked or written."""
    generator = import_module(f"pypddl_datasets.generators.classical.ipc_learning.{name}.generator")
    started, options, context = time.perf_counter(), ParserOptions(), ExecutionContext(1)
    parser = Parser(Path(str(generator.__file__)).with_name("domain.pddl"), options)
    settled = 0
    for seed in range(int(count)):
        text = generator.make_problem(**loads(config), seed=seed)
        result = search(lifted.Task(parser.parse_task(text, None, options)), context, 5)
        settled += result.status.name in SETTLED
    print(settled, time.perf_counter() - started)


if __name__ == "__main__":
    command_line = argparse.ArgumentParser(description=__doc__)
    command_line.add_argument("job", choices=["settle", "loop"])
    command_line.add_argument("arguments", nargs="+")
    given = command_line.parse_args()
    (settle if given.job == "settle" else loop)(*given.arguments)
