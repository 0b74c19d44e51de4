"""pytyr's parser and searches. A search may run for ever, so call it in a process of its own."""

from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from mcp_shared.pddl import Kind, Step, Task, engine_copy
from mcp_shared.pddl.analysis.costs import shortest_is_cheapest
from mcp_shared.pddl.formulas import (
    Arithmetic,
    Effect,
    Literal,
    Update,
    conjunction,
    conjuncts,
    negation,
)
from mcp_shared.pddl.task import Action
from mcp_shared.pddl.writing.names import own_name
from mcp_shared.planning.claims import OUT_OF_STATES, Claim, Found, GaveUp, NoPlan
from mcp_shared.planning.fragment import EngineTask

with suppress(ModuleNotFoundError):  # it has builds for two platforms only
    from pypddl.formalism import ParserOptions
    from pytyr.formalism.planning import Parser
    from pytyr.planning import CostMode, SearchBudget, ground, lifted
    from pyyggdrasil.execution import ExecutionContext

ENGINE = "pytyr"
MOST_STATES = 2**32 - 1  # it counts them in 32 bits


class Algorithm(StrEnum):
    GREEDY_FF = "greedy search with hFF"
    GREEDY_GOAL_COUNT = "greedy search with goal counting"
    ASTAR_BLIND = "blind A*"
    ASTAR_LMCUT = "A* with LM-cut"

    @property
    def is_optimal(self) -> bool:
        return self in (Algorithm.ASTAR_BLIND, Algorithm.ASTAR_LMCUT)


def search(
    given: EngineTask, method: Algorithm, max_states: int = MOST_STATES, grounded: bool = False
) -> Claim:
    optimal = method.is_optimal
    by_metric = optimal and not shortest_is_cheapest(given.task)
    task = given.task if by_metric else without_metric(given.task)
    # Its lifted and ground modules have the same names, but no types in common.
    space: Any = ground if grounded else lifted
    problem = instantiate(task) if grounded else parse(task)
    if problem is None:
        return out_of_reach(given)
    algorithm, context = space.astar_eager if optimal else space.gbfs_lazy, ExecutionContext(1)
    options = algorithm.Options()
    options.cost_mode = CostMode.GENERAL if by_metric else CostMode.UNIT
    options.search_budget = SearchBudget(min(max_states, MOST_STATES))
    states, axioms, successors = state_machinery(space, problem, context)
    estimate = {
        Algorithm.GREEDY_FF: lambda: space.FFRPGHeuristic(problem, context),
        Algorithm.GREEDY_GOAL_COUNT: lambda: space.GoalCountHeuristic(problem),
        Algorithm.ASTAR_LMCUT: lambda: space.LMCutHeuristic(problem, context),
        Algorithm.ASTAR_BLIND: lambda: space.BlindHeuristic(),
    }[method]()
    result = algorithm.find_solution(problem, states, axioms, successors, estimate, options)
    count = states.num_states()
    match result.status.name:
        case "SOLVED":
            doubt = given.doubt(count, result.plan.get_length()) if optimal else ""
            is_priced = by_metric and not doubt
            cost = Fraction(result.plan.get_cost()) / given.scale if is_priced else None
            return Found(str(result.plan), optimal, doubt, cost)
        case "UNSOLVABLE":
            return out_of_reach(given)
        case "EXHAUSTED":
            reason = f"A complete search met {count:,} states, and none of them leads to the goal."
            return NoPlan(reason, given.doubt(count))
        case "OUT_OF_STATES":
            return OUT_OF_STATES
        case status:
            return GaveUp(f"it ended with the status {status}", is_fault=True)


def out_of_reach(given: EngineTask) -> NoPlan:
    reason = "The goal is out of reach even if no action ever made a fact false."
    return NoPlan(reason, given.doubt(), exhausted=False)


def parse(task: Task) -> Any:
    copy = engine_copy(task)
    return lifted.Task(_parser(copy.domain).parse_task(copy.problem, None, ParserOptions()))


def instantiate(task: Task, binary: bool = False) -> Any:
    """The grounded task, or None if grounding shows the goal to be out of reach."""
    options = lifted.GroundTaskInstantiationOptions(disable_invariant_synthesis=binary)
    actions = {name: each.rewritten(partial(_guarded, each)) for name, each in task.actions.items()}
    result = parse(replace(task, actions=actions)).instantiate_ground_task(
        ExecutionContext(1), options
    )
    is_unsolvable = result.status is lifted.GroundTaskInstantiationStatus.PROVEN_UNSOLVABLE
    return None if is_unsolvable else result.task


def state_machinery(space: Any, problem: Any, context: Any) -> tuple[Any, Any, Any]:
    """Its state repository, axiom evaluator and successor generator."""
    return (
        space.StateRepositoryFactory().create(problem),
        space.AxiomEvaluatorFactory().create(problem, context),
        space.SuccessorGeneratorFactory().create(problem, context),
    )


def step_of(binding: Any) -> Step:
    """Without the arguments that pytyr adds for an existential precondition."""
    action = binding.get_relation()
    objects = list(binding.get_objects())[: action.get_original_arity()]
    arguments = tuple(own_name(each.get_name()) for each in objects)
    return Step(own_name(action.get_original_name()), arguments)


def without_metric(task: Task) -> Task:
    """Functions that nothing reads, such as total-cost, then tell no states apart. They are held
    at 0, not removed: a step whose amount has no value must still not apply."""
    if task.kind is Kind.CLASSICAL:
        return replace(task, metric=None) if task.metric else task
    unread = task.updated - task.counters

    def held(effect: Effect) -> Effect:
        change = effect.change
        if not isinstance(change, Update) or change.fluent.function not in unread:
            return effect
        if change.operator == "scale-down":
            return effect
        return replace(effect, change=replace(change, amount=Arithmetic("*", (0, change.amount))))

    values = {key: 0 if key[0] in unread else value for key, value in task.values.items()}
    actions = {name: each.rewritten(held) for name, each in task.actions.items()}
    return replace(task, actions=actions, values=values, metric=None)


def _guarded(action: Action, effect: Effect) -> Effect:
    """Delete a fact only when it is true. pytyr's grounder drops a whole action if it deletes a
    fact that can never be true, and its searches then deny plans that exist."""
    if not isinstance(effect.change, Literal) or effect.change.positive:
        return effect
    fact = negation(effect.change)
    if fact in conjuncts(conjunction(action.precondition, effect.condition)):
        return effect
    return replace(effect, condition=conjunction(effect.condition, fact))


@lru_cache(maxsize=4)
def _parser(domain: str) -> "Parser":
    """In a batch of small tasks, parsing the domain would cost more than the search."""
    return Parser(domain, None, ParserOptions())
