"""A walk through every state of a small task, in exact arithmetic."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from mcp_shared.pddl import Task, write_plan
from mcp_shared.pddl.formulas import fluents_in
from mcp_shared.pddl.successors import reachable_states
from pddl_mcp.engines.entrant import Entrant, Found, NoPlan, Report, Shares

ENGINE = "enumeration"
_MOST_STATES = 20_000


def decider(task: Task, shares: Shares) -> Entrant:
    """The second opinion on whether there is any plan."""
    return Entrant(ENGINE, "every state", partial(_decide, task), shares)


def optimiser(task: Task, shares: Shares) -> Entrant:
    """For metrics that other engines do not improve, such as one to be maximised."""
    return Entrant(ENGINE, "every state", partial(_optimise, task), shares)


def _decide(task: Task) -> Iterator[Report]:
    states = reachable_states(task)
    for plan, state in islice(states, _MOST_STATES):
        if state.holds(task.goal, {}):
            yield Found(write_plan(plan), proved_best=task.metric is None)
            return
    if next(states, None) is None:
        yield NoPlan()


def _optimise(task: Task) -> Iterator[Report]:
    if task.metric is None:
        yield from _decide(task)
        return
    read = set(fluents_in(task.metric.quantity))
    states = reachable_states(task, {fluent.function for fluent in read})
    sign, lowest, best = 1 if task.metric.minimize else -1, None, None
    for plan, state in islice(states, _MOST_STATES):
        value = state.value(task.metric.quantity, {}) if state.holds(task.goal, {}) else None
        if value is not None and (lowest is None or sign * value < lowest):
            lowest, best = sign * value, write_plan(plan)
            yield Found(best)
    if best is not None and next(states, None) is None:
        yield Found(best, proved_best=True)
