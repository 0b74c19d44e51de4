"""Taking out of a plan the steps that it can do without."""

from heapq import heappop, heappush

from mcp_shared.pddl import Kind, Number, Replay, replay
from pddl_mcp.explain.oracle import Oracle

_MOST_STEPS_REPLAYED = 30_000


def signed_cost(run: Replay) -> Number:
    """Less is better, also where the metric is one to maximize."""
    metric = run.state.task.metric
    return (run.cost or 0) * (-1 if metric and not metric.minimize else 1)


def without_idle_steps(run: Replay, oracle: Oracle) -> Replay:
    while shorter := _shorter(run, oracle):
        run = shorter
    return run


def _shorter(run: Replay, oracle: Oracle) -> Replay | None:
    """Drop one step and all that then fail; later two, and so on, as far as the effort goes."""
    task, plan, effort = run.state.task, run.plan, _MOST_STEPS_REPLAYED
    queue: list[tuple[int, tuple[int, ...]]] = [(1, (index,)) for index in range(len(plan))]
    while queue and (effort > 0 or queue[0][0] == 1) and oracle.seconds_left > 0:
        chosen, dropped = heappop(queue)
        kept = [index for index in range(len(plan)) if index not in dropped]
        rest = replay(task, [plan[index] for index in kept])
        effort -= len(kept) + len(task.facts) // 50
        if rest.valid and signed_cost(rest) <= signed_cost(run):
            return rest
        failed = kept[rest.fault.step - 1] if rest.fault and rest.fault.step else None
        # In an untimed plan, dropping a later step cannot help one that fails.
        end = len(plan) if failed is None or task.kind is Kind.TEMPORAL else failed + 1
        for index in range(dropped[-1] + 1, end):
            heappush(queue, (chosen + (index != failed), (*dropped, index)))
    return None
