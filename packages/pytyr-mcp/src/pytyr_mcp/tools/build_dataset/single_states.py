"""Labels for a task whose space is too large: from its plan, and then by a search a state."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

from mcp_shared.contract import Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Number, Task, read_plan, replay
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.processes import Pool
from pytyr_mcp.proving.proof import Effort, Proof
from pytyr_mcp.proving.prover import prove_quickly
from pytyr_mcp.search.portfolio import optimal_search
from pytyr_mcp.tools.build_dataset.graph import START, Edge, StateGraph
from pytyr_mcp.tools.build_dataset.rows import Label, Selection

_SECONDS_FOR_BOUNDS = 1
"""Even when the search for the plan has used all the time."""


def edges_of(graph: StateGraph, plan: str) -> list[Edge]:
    edges: list[Edge] = []
    for step in read_plan(plan):
        edges.append(graph.follow(edges[-1].target if edges else START, step))
    return edges


def along_plan(graph: StateGraph, plan: Sequence[Edge], is_optimal: bool) -> dict[int, Label]:
    states, labels = [START, *(edge.target for edge in plan)], dict[int, Label]()
    prices, never_falls = [*(edge.price for edge in plan), 0], cost_never_falls(graph.task)
    cost: Number = 0
    for state, price in zip(reversed(states), reversed(prices), strict=True):
        cost += price
        labels.setdefault(state, Label(cost, is_optimal or (never_falls and not cost), True))
    return labels


def label_siblings(
    graph: StateGraph,
    selection: Selection,
    labels: dict[int, Label],
    effort: Effort,
    context: JobContext[Proof],
) -> None:
    """Add to `labels` what the time allows. States near the goal are the easiest, and go first."""
    siblings = [state for state in reversed(selection.arrivals) if state not in labels]
    until = max(context.deadline, time.monotonic() + _SECONDS_FOR_BOUNDS)
    for state in siblings:
        if time.monotonic() < until and (label := _by_neighbours(graph, selection, labels, state)):
            labels[state] = label
    with Pool(partial(_search, effort), 1, context.memory_bytes) as pool:
        for state in siblings:
            known = labels.get(state)
            if not context.seconds_left() or (known and (known.exact or not effort.optimal)):
                continue
            pool.start(task := graph.task_from(state), context.seconds_left())
            if not isinstance(proof := pool.collect()[1], Proof):
                continue
            if proof.plan is None:
                labels.setdefault(state, Label(None, exact=True, verified=True))
            elif not known or proof.outcome is Outcome.OPTIMAL:
                total = replay(task, read_plan(proof.plan)).cost
                assert total is not None
                labels[state] = Label(
                    total - graph.spent(state), proof.outcome is Outcome.OPTIMAL, True
                )


def _by_neighbours(
    graph: StateGraph, selection: Selection, labels: Mapping[int, Label], state: int
) -> Label | None:
    """A labelled successor bounds the cost from above, and an exact parent from below."""
    arrival = selection.arrivals[state]
    assert arrival
    parent, price = labels[arrival[0]], arrival[1].price
    if parent.cost is None:
        return parent
    onward = ((edge, labels.get(edge.target, Label()).cost) for edge in graph.edges(state))
    offers = [edge.price + rest for edge, rest in onward if rest is not None]
    if graph.node(state).is_goal:
        return Label(0, cost_never_falls(graph.task), True)
    if not offers:
        return None
    return Label(min(offers), parent.exact and min(offers) == parent.cost - price, True)


def _search(effort: Effort, task: Task) -> Proof | None:
    seeks_optimum = effort.optimal and cost_never_falls(task)
    searches = [(optimal_search(task), effort.max_states)] if seeks_optimum else None
    return prove_quickly(task, [], effort, searches)
