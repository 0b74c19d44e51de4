"""pytyr's lifted search, which solves tasks that are too large to ground."""

from collections.abc import Iterator
from functools import partial

from mcp_shared.pddl import Task
from pddl_mcp.engines.entrant import Entrant, Found, GaveUp, Report, Shares
from pddl_mcp.engines.files import write_task


def entrant(task: Task, shares: Shares) -> Entrant:
    return Entrant("pytyr", "lifted goal count", partial(_search, task), shares)


def _search(task: Task) -> Iterator[Report]:
    # Imported here: it is an extra, and most tasks are solved before its turn comes.
    from pypddl.formalism import ParserOptions
    from pytyr.formalism.planning import Parser
    from pytyr.planning import lifted
    from pyyggdrasil.execution import ExecutionContext

    domain, problem = write_task(task)
    options, context = ParserOptions(), ExecutionContext(1)
    parsed = lifted.Task(Parser(domain, options).parse_task(problem, options))
    result = lifted.gbfs_lazy.find_solution(
        parsed,
        lifted.StateRepositoryFactory().create(parsed),
        lifted.AxiomEvaluatorFactory().create(parsed, context),
        lifted.SuccessorGeneratorFactory().create(parsed, context),
        lifted.GoalCountHeuristic(parsed),
        lifted.gbfs_lazy.Options(),
    )
    solved = result.status.name == "SOLVED"
    yield Found(str(result.plan)) if solved else GaveUp(result.status.name.lower())
