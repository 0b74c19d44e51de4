"""Our own search, in exact arithmetic. It is slow, but its proofs count on any untimed task."""

from collections.abc import Iterator
from contextlib import suppress

from mcp_shared.pddl import Number, Plan, Task
from mcp_shared.pddl.analysis.costs import cost_never_falls, shortest_is_cheapest
from mcp_shared.pddl.analysis.relaxation import TooMuchWork
from mcp_shared.pddl.analysis.unreachable import find_unreachable_goal
from mcp_shared.pddl.formulas import Condition, conjuncts, fluents_in
from mcp_shared.pddl.printing import show_first
from mcp_shared.pddl.simulation.successors import Inexact, reachable_states
from mcp_shared.planning.claims import OUT_OF_STATES, Claim, Found, GaveUp, NoPlan

_REPORT_SPACING = 1.2  # each report is replayed, and a metric may improve at every state


def unreachable_goal(task: Task, effort: int) -> Iterator[Claim]:
    """A proof by relaxed reachability, if so many steps of work find one."""
    with suppress(TooMuchWork):
        if unreachable := find_unreachable_goal(task, effort):
            yield NoPlan(unreachable.reason, exhausted=False)


def exact_search(task: Task, max_states: int, *, optimise: bool = False) -> Iterator[Claim]:
    """Breadth first; to `optimise`, cheapest first or, if a step can improve the metric, through
    every state. The last claim is the verdict."""
    try:
        yield from _search(task, max_states, optimise and not shortest_is_cheapest(task))
    except Inexact as reason:
        yield GaveUp(str(reason))


def _search(task: Task, max_states: int, by_metric: bool) -> Iterator[Claim]:
    metric = task.metric if by_metric and not cost_never_falls(task) else None
    tracked = [each.function for each in fluents_in(metric.quantity)] if metric else []
    states = reachable_states(task, tracked, cheapest_first=by_metric and not metric)
    never_met, visited, next_report = list(conjuncts(task.goal)), 0, 0.0
    best: Plan | None = None
    reported: Plan | None = None
    least: Number | None = None
    for visited, (plan, state) in enumerate(states, 1):
        if visited > max_states:
            break
        if not state.holds(task.goal, {}):
            never_met = [goal for goal in never_met if not state.holds(goal, {})]
        elif metric is None:
            yield Found(plan, claims_best=by_metric or shortest_is_cheapest(task))
            return
        elif (value := state.value(metric.quantity, {})) is None:  # as total-time has none
            best = plan if best is None else best
        elif least is None or (value < least if metric.minimize else value > least):
            best, least = plan, value
        if best is not None and best is not reported and visited >= next_report:
            reported, next_report = best, visited * _REPORT_SPACING
            yield Found(best)
    if best is not None:
        yield Found(best, claims_best=visited <= max_states and least is not None)
    if visited > max_states:
        yield OUT_OF_STATES
    elif best is None:
        yield NoPlan(_why_not(visited, never_met))


def _why_not(visited: int, never_met: list[Condition]) -> str:
    opening = f"Every reachable state was visited, {visited:,} in all"
    if never_met:
        return f"{opening}, and none has {show_first(never_met)}."
    return f"{opening}. Each part of the goal holds in some, but none has all parts at once."
