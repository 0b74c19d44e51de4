"""A walk through every state, in exact arithmetic: the second opinion on a small task."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from mcp_shared.pddl import Task, write_plan
from mcp_shared.pddl.successors import reachable_states
from pddl_mcp.engines.entrant import Entrant, Found, NoPlan, Report, Shares

_MOST_STATES = 20_000


def entrant(task: Task, shares: Shares) -> Entrant:
    return Entrant("enumeration", "every state", partial(_search, task), shares)


def _search(task: Task) -> Iterator[Report]:
    states = reachable_states(task)
    for plan, state in islice(states, _MOST_STATES):
        if state.holds(task.goal, {}):
            yield Found(write_plan(plan))
            return
    if next(states, None) is None:
        yield NoPlan()
