"""One search by pytyr. It may run for ever, so call it in a process that can be killed."""

import gc
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pypddl.formalism import ParserOptions
from pytyr.formalism.planning import Parser
from pytyr.planning import CostMode, SearchBudget, ground, lifted
from pyyggdrasil.execution import ExecutionContext

from mcp_shared.pddl import Plan, Step, Task, engine_copy, read_engine_plan
from mcp_shared.pddl.costs import shortest_is_cheapest
from mcp_shared.pddl.rounding import Precision
from mcp_shared.pddl.spelling import own_name
from pytyr_mcp.search.bitsets import bit_task
from pytyr_mcp.search.grounding import guard_deletes
from pytyr_mcp.search.status import Status
from pytyr_mcp.search.strategies import Method, Strategy
from pytyr_mcp.search.width import WidthSearch

PRECISION = Precision(largest_whole=2**53, most_decimals=8, largest_decimal=10**6)
"""pytyr keeps doubles to about nine decimals. Within these limits that undoes their error."""

_MOST_STATES = 2**32 - 1  # pytyr counts them in 32 bits


@dataclass(frozen=True)
class Claim:
    """What pytyr says, before any check."""

    status: Status
    states: int = 0
    plan: Plan = ()
    cost: float | None = None
    """The value of the metric, if the search went by it rather than by the number of steps."""

    def __str__(self) -> str:
        return f"{self.status}, {self.states} states"


def search(task: Task, strategy: Strategy, max_states: int) -> Claim:
    by_metric = strategy.method.is_optimal and not shortest_is_cheapest(task)
    if task.metric and not by_metric:
        task = replace(task, metric=None)
    context = ExecutionContext(1)
    # pytyr's lifted and ground modules have the same names, but no types in common.
    space: Any = lifted
    problem: Any = parse(guard_deletes(task) if strategy.grounded else task)
    if strategy.grounded:
        binary = strategy.method is Method.WIDTH
        form = lifted.GroundTaskInstantiationOptions(disable_invariant_synthesis=binary)
        grounding = problem.instantiate_ground_task(context, form)
        if grounding.status is lifted.GroundTaskInstantiationStatus.PROVEN_UNSOLVABLE:
            return Claim(Status.UNSOLVABLE)
        space, problem = ground, grounding.task
    if strategy.method is Method.WIDTH:
        return _search_by_width(problem.get_task(), max_states)
    algorithm = space.astar_eager if strategy.method.is_optimal else space.gbfs_lazy
    options = algorithm.Options()
    options.cost_mode = CostMode.GENERAL if by_metric else CostMode.UNIT
    options.search_budget = SearchBudget(min(max_states, _MOST_STATES))
    states = space.StateRepositoryFactory().create(problem)
    result = algorithm.find_solution(
        problem,
        states,
        space.AxiomEvaluatorFactory().create(problem, context),
        space.SuccessorGeneratorFactory().create(problem, context),
        _heuristic(strategy.method, space, problem, context),
        options,
    )
    claim = Claim(Status(result.status.name), states.num_states())
    if claim.status is not Status.SOLVED:
        return claim
    cost = result.plan.get_cost() if by_metric else None
    return replace(claim, plan=read_engine_plan(str(result.plan)), cost=cost)


def _search_by_width(grounded: Any, max_states: int) -> Claim:
    if len(grounded.get_ground_axioms()):
        return Claim(Status.GAVE_UP)
    gc.disable()  # millions of small objects and no cycles
    width = WidthSearch(bit_task(grounded))
    plan, states = width.run(max_states), len(width.visited)
    gc.enable()
    if plan is None:
        return Claim(Status.OUT_OF_STATES if states >= max_states else Status.GAVE_UP, states)
    actions = grounded.get_ground_actions()
    return Claim(Status.SOLVED, states, [step_of(actions[i].get_row()) for i in plan])


def parse(task: Task) -> lifted.Task:
    copy = engine_copy(task)
    return lifted.Task(_parser(copy.domain).parse_task(copy.problem, None, ParserOptions()))


def step_of(binding: Any) -> Step:
    """Without the arguments that pytyr adds for an existential precondition."""
    action = binding.get_relation()
    objects = list(binding.get_objects())[: action.get_original_arity()]
    arguments = tuple(own_name(each.get_name()) for each in objects)
    return Step(own_name(action.get_original_name()), arguments)


@lru_cache(maxsize=4)
def _parser(domain: str) -> Parser:
    """In a batch of small tasks, parsing the domain would cost more than the search."""
    return Parser(domain, None, ParserOptions())


def _heuristic(method: Method, space: Any, problem: Any, context: ExecutionContext) -> Any:
    match method:
        case Method.GREEDY_FF:
            return space.FFRPGHeuristic(problem, context)
        case Method.GREEDY_GOAL_COUNT:
            return space.GoalCountHeuristic(problem)
        case Method.ASTAR_LMCUT:
            return space.LMCutHeuristic(problem, context)
        case _:
            return space.BlindHeuristic()
