"""Symbolic pattern planning (Cardellini, Giunchiglia and Maratea, 2024), in exact arithmetic.

A pattern is a sequence of operators. Z3 chooses how often each runs, from not at all to thousands
of times, and the pattern is repeated until that meets the goal. It finds plans, and proves nothing.
"""

from collections.abc import Callable, Iterator

from mcp_shared.pddl import Task
from mcp_shared.planning.claims import Claim, Found, GaveUp
from pddl_mcp.engines.patterns.grounding import Unsupported, ground
from pddl_mcp.engines.patterns.planner import PatternPlanner
from pddl_mcp.engines.patterns.solver import Runs

ENGINE = "z3"

Method = Callable[[PatternPlanner], Runs | None]


def search(task: Task, method: Method) -> Iterator[Claim]:
    try:
        runs = method(PatternPlanner(ground(task)))
    except Unsupported as reason:
        yield GaveUp(str(reason))
        return
    if runs is None:
        yield GaveUp("its patterns held no plan")
        return
    yield _found(runs)
    priced = ground(task, with_cost=True)
    operators = {each.step: each for each in priced.operators}
    first = [(operators[operator.step], times) for operator, times in runs]
    yield from map(_found, PatternPlanner(priced).cheaper_plans(first))


def _found(runs: Runs) -> Found:
    return Found(tuple(operator.step for operator, times in runs for _ in range(times)))
