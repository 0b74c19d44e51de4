"""Taking out of a plan the steps that it can do without."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import chain, takewhile

from mcp_shared.pddl import Kind, Number, Plan, Replay, Step, Task, replay
from mcp_shared.pddl.simulation.execution import Execution, PlanFault, bind
from pddl_mcp.explain.oracle import Oracle

_MOST_STEPS_REPLAYED = 10_000


def signed_cost(run: Replay) -> Number:
    """Less is better, also where the metric is one to maximize."""
    metric = run.state.task.metric
    return (run.cost or 0) * (-1 if metric and not metric.minimize else 1)


def without_idle_steps(run: Replay, oracle: Oracle) -> Replay:
    while True:
        tries = chain(_one_dropped(run), _several_dropped(run))
        in_time = takewhile(lambda _: oracle.seconds_left > 0, tries)
        shorter = next((r for r in in_time if r.valid and signed_cost(r) <= signed_cost(run)), None)
        if shorter is None:
            return run
        run = shorter


def _one_dropped(run: Replay) -> Iterator[Replay]:
    """Without each step in turn and, in an untimed plan, all that then no longer apply."""
    task, plan = run.state.task, run.plan
    for index in range(len(plan)):
        rest = [*plan[:index], *plan[index + 1 :]]
        yield replay(task, rest if task.kind is Kind.TEMPORAL else list(_applicable(task, rest)))


def _applicable(task: Task, plan: Plan) -> Iterator[Step]:
    run = Execution(task)
    for number, step in enumerate(plan, 1):
        action, binding = bind(task, step, number)
        with suppress(PlanFault):
            if run.state.holds(action.precondition, binding):
                run.commit(run.changes(action.effects, binding, step, number), step, number)
                yield step


def _several_dropped(run: Replay) -> Iterator[Replay]:
    """Every part of the plan that may be valid, the fewest choices first, as effort allows."""
    task, plan, effort = run.state.task, run.plan, _MOST_STEPS_REPLAYED
    queue: list[tuple[int, tuple[int, ...]]] = [(1, (index,)) for index in range(len(plan))]
    while queue and effort > 0:
        choices, dropped = heappop(queue)
        kept = [index for index in range(len(plan)) if index not in dropped]
        yield (rest := replay(task, [plan[index] for index in kept]))
        effort -= len(kept) + len(task.facts) // 50
        failed = kept[rest.fault.step - 1] if rest.fault and rest.fault.step else None
        # In an untimed plan, dropping a later step cannot help one that fails.
        end = len(plan) if failed is None or task.kind is Kind.TEMPORAL else failed + 1
        for index in range(dropped[-1] + 1, end):
            heappush(queue, (choices + (index != failed), (*dropped, index)))
