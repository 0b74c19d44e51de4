"""A row's cheapest path at given prices: a resource-constrained shortest path."""

from typing import Any

from solver_mcp.engines.jit import helper, subroutine
from solver_mcp.engines.rows.kernel.diagrams import cost_of
from solver_mcp.engines.rows.records import Layout, State

_FAR = 1e300


@subroutine
def cheapest_path(layout: Layout, state: State, number: int) -> float:
    """Fills `state.path` with arcs, and gives their cost without `state.price`.

    Limits are first relaxed into prices. Where the cheapest path then suits those prices it is
    optimal; else their costs to go guide a beam search that counts the limits exactly.
    """
    row, control = layout.rows[number], state.control[0]
    tries = control.tries
    while tries:
        tries -= 1
        _find_costs_to_go(layout, state, row)
        _descend(layout, state, row)
        if _adjust_prices(layout, state, row, tries > 0):
            break
        if not tries:
            _search_beam(layout, state, row)
    cost = 0.0
    for step in range(row.steps):
        cost += layout.arcs[state.path[step]].cost
    for index in range(row.limits):
        cost += cost_of(state.limits[row.limit + index], _total(layout, state, row, index))
    return cost


@helper
def _find_costs_to_go(layout: Layout, state: State, row: Any) -> None:
    adjusted, to_go, start = state.adjusted, state.to_go, layout.start[row.node :]
    for item in range(row.items):
        price, first = state.price[item], row.amount + item * row.limits
        for index in range(row.limits):
            price += state.limits[row.limit + index].price * layout.amounts[first + index]
        adjusted[item] = price
    for node in range(1, row.nodes):
        least = _FAR
        for place in range(start[node], start[node + 1]):
            arc = layout.arcs[place]
            least = min(least, arc.cost + adjusted[arc.item] + to_go[arc.target])
        to_go[node] = least


@helper
def _descend(layout: Layout, state: State, row: Any) -> None:
    node = row.nodes - 1
    for step in range(row.steps):
        least = _FAR
        for place in range(layout.start[row.node + node], layout.start[row.node + node + 1]):
            arc = layout.arcs[place]
            cost = arc.cost + state.adjusted[arc.item] + state.to_go[arc.target]
            if cost < least:
                least, state.path[step] = cost, place
        node = layout.arcs[state.path[step]].target


@helper
def _total(layout: Layout, state: State, row: Any, index: int) -> float:
    total = 0.0
    for step in range(row.steps):
        total += layout.amounts[
            row.amount + layout.arcs[state.path[step]].item * row.limits + index
        ]
    return total


@helper
def _adjust_prices(layout: Layout, state: State, row: Any, may_move: bool) -> bool:
    """Whether each limit's price is a slope of its cost there. A stride halves when it turns."""
    is_settled = True
    for index in range(row.limits):
        limit, total = state.limits[row.limit + index], _total(layout, state, row, index)
        here = cost_of(limit, total)
        left, right = here - cost_of(limit, total - 1), cost_of(limit, total + 1) - here
        if left - 1e-9 <= limit.price <= right + 1e-9:
            continue
        is_settled = False
        if may_move:
            sign = 1.0 if limit.price < left else -1.0
            size = abs(limit.stride) * (1.6 if sign * limit.stride > 0 else 0.5)
            size = max(size, state.control[0].least_stride * limit.scale)
            limit.stride = sign * min(size, abs((left if sign > 0 else right) - limit.price))
            limit.price += limit.stride
    return is_settled


@helper
def _search_beam(layout: Layout, state: State, row: Any) -> None:
    for index in range(row.limits):
        limit = state.limits[row.limit + index]
        limit.total = limit.low if limit.price < 0 else limit.high  # the best, at its price
        if limit.square:
            limit.total = limit.price / (2 * limit.square)
        limit.dual = cost_of(limit, limit.total) - limit.price * limit.total
        state.used[0, 0, index] = 0
    root, count = state.labels[0, 0], 1
    root.node, root.cost, root.key = row.nodes - 1, 0, 0
    for step in range(row.steps):
        count = _extend(layout, state, row, step, count)
        for place in range(count):
            label = state.labels[step + 1, place]
            first = row.amount + layout.arcs[label.arc].item * row.limits
            for index in range(row.limits):
                before = state.used[step & 1, label.parent, index]
                state.used[1 - (step & 1), place, index] = before + layout.amounts[first + index]
    place = 0
    for step in range(row.steps, 0, -1):
        state.path[step - 1] = state.labels[step, place].arc
        place = state.labels[step, place].parent


@helper
def _extend(layout: Layout, state: State, row: Any, step: int, parents: int) -> int:
    """The next step's labels, best first, and one for each node and use of the limits."""
    labels, width, count, worst = state.labels[step + 1], state.control[0].width, 0, _FAR
    for parent in range(parents):
        label = state.labels[step, parent]
        node = row.node + label.node
        for place in range(layout.start[node], layout.start[node + 1]):
            arc = layout.arcs[place]
            cost = label.cost + arc.cost + state.adjusted[arc.item]
            bound = cost + state.to_go[arc.target]
            if bound >= worst:
                continue
            for index in range(row.limits):
                limit = state.limits[row.limit + index]
                used = state.used[step & 1, parent, index]
                used += layout.amounts[row.amount + arc.item * row.limits + index]
                reach = row.reach + 2 * (arc.target * row.limits + index)
                total = max(limit.total, used + layout.reach[reach])
                total = min(total, used + layout.reach[reach + 1])
                bound += cost_of(limit, total) - limit.price * total - limit.dual
            if bound >= worst:
                continue
            key, seat = label.key + layout.keys[row.item + arc.item], 0
            while seat < count and (labels[seat].key != key) | (labels[seat].node != arc.target):
                seat += 1
            if seat < count and labels[seat].bound <= bound:
                continue
            if seat == count:
                count = min(width, count + 1)
                seat = count - 1
            while seat and labels[seat - 1].bound > bound:
                labels[seat] = labels[seat - 1]
                seat -= 1
            fresh = labels[seat]
            fresh.node, fresh.parent, fresh.arc = arc.target, parent, place
            fresh.cost, fresh.bound, fresh.key = cost, bound, key
            if count == width:
                worst = labels[count - 1].bound
    return count
