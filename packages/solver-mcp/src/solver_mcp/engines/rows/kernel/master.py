"""The master problem: block coordinate descent on the augmented Lagrangian of its relaxation."""

from typing import Any

from solver_mcp.engines.jit import entry, helper, subroutine
from solver_mcp.engines.records import Array
from solver_mcp.engines.rows.kernel.diagrams import cost_of
from solver_mcp.engines.rows.kernel.pricing import cheapest_path
from solver_mcp.engines.rows.records import Layout, State

_TOLERANCE = 1e-6


@entry
def advance(layout: Layout, state: State, order: Array, sweeps: int) -> None:
    """Each sweep visits these rows and then moves the duals. The first also adds columns."""
    for sweep in range(sweeps):
        for index in range(len(state.sums)):
            sum_ = state.sums[index]
            _set_price(state, sum_)
            sum_.dual += state.control[0].dual_step * (sum_.price - sum_.dual)
            _set_price(state, sum_)
        for index in range(len(order)):
            _visit(layout, state, order[index], sweep == 0)


@helper
def _set_price(state: State, sum_: Any) -> None:
    stiffness = state.control[0].stiffness * sum_.scale
    over = min(sum_.over, max(0.0, sum_.dual + stiffness * (sum_.total - sum_.high)))
    under = max(-sum_.under, min(0.0, sum_.dual + stiffness * (sum_.total - sum_.low)))
    sum_.price = over + under + 2 * sum_.square * sum_.total


@helper
def _visit(layout: Layout, state: State, number: int, generates: bool) -> None:
    """With `whole`, the row takes the one column that is best while the others stay."""
    control, row, columns = state.control[0], layout.rows[number], state.columns[number]
    if control.whole:
        for place in range(state.counts[number]):
            _add_weight(layout, state, number, place, -columns[place].weight)
    for item in range(row.items):
        state.price[item] = _price_of(layout, state, row.item + item)
    best = 0
    for place in range(state.counts[number]):
        _evaluate(state, number, place)
        if columns[place].value < columns[best].value:
            best = place
    if generates:
        best = _generate(layout, state, number, best)
    if control.whole:
        _add_weight(layout, state, number, best, 1.0)
        return
    for _ in range(control.shifts):
        worst = best
        for place in range(state.counts[number]):
            if columns[place].weight and columns[place].value > columns[worst].value:
                worst = place
        if columns[worst].value < columns[best].value + _TOLERANCE:
            return
        _shift(layout, state, number, worst, best)
        for place in range(state.counts[number]):
            if columns[place].weight:
                _evaluate(state, number, place)
        for place in range(state.counts[number]):
            if columns[place].weight and columns[place].value < columns[best].value:
                best = place


@helper
def _price_of(layout: Layout, state: State, item: int) -> float:
    control = state.control[0]
    price = state.bias[item] - control.attraction * state.share[item]
    for index in range(layout.use_start[item], layout.use_start[item + 1]):
        use = layout.uses[index]
        sum_ = state.sums[use.index]
        if control.whole:
            price += cost_of(sum_, sum_.total + use.amount) - cost_of(sum_, sum_.total)
        else:
            price += use.amount * sum_.price
    for index in range(layout.link_start[item], layout.link_start[item + 1]):
        price += layout.links[index].amount * state.share[layout.links[index].index]
    return float(price)


@helper
def _evaluate(state: State, number: int, place: int) -> None:
    column, items = state.columns[number, place], state.items[number, place]
    value = column.cost
    for index in range(column.length):
        value += state.price[items[index]]
    column.value = value


@helper
def _generate(layout: Layout, state: State, number: int, best: int) -> int:
    """Gives the best column. A new one takes the place of the dearest that has no weight."""
    row, columns, count = layout.rows[number], state.columns[number], state.counts[number]
    value = cost = cheapest_path(layout, state, number)
    for step in range(row.steps):
        value += state.price[layout.arcs[state.path[step]].item]
    if count and value > columns[best].value - _TOLERANCE:
        return best
    place = int(count)
    if count == len(columns):
        place = int(best == 0)
        for other in range(count):
            lighter = columns[other].weight < columns[place].weight
            dearer = not columns[other].weight and columns[other].value > columns[place].value
            if other != best and (lighter or dearer):
                place = other
        _add_weight(layout, state, number, best, columns[place].weight)
        _add_weight(layout, state, number, place, -columns[place].weight)
    state.counts[number] = max(count, place + 1)
    column = columns[place]
    column.cost, column.value, column.length = cost, value, 0
    for step in range(row.steps):
        item = layout.arcs[state.path[step]].item
        if layout.kept[row.item + item]:
            state.items[number, place, column.length] = item
            column.length += 1
    return place


@helper
def _shift(layout: Layout, state: State, number: int, source: int, target: int) -> None:
    """Move weight between two columns, as far as the prices' rise would still allow."""
    row, columns, curvature = layout.rows[number], state.columns[number], 0.0
    for place, sign in ((source, -1), (target, 1)):
        for index in range(columns[place].length):
            item = state.items[number, place, index]
            own = state.control[0].stiffness * layout.curvature[row.item + item, 0]
            own += layout.curvature[row.item + item, 1]
            curvature += -own if state.marks[item] else own
            state.marks[item] += sign
    gain = columns[source].value - columns[target].value
    weight = min(columns[source].weight, gain / max(curvature, 1e-9))
    for place, sign in ((source, -1), (target, 1)):
        columns[place].weight += sign * weight
        for index in range(columns[place].length):
            item = state.items[number, place, index]
            if state.marks[item]:
                state.marks[item] = 0
                _add_share(layout, state, row.item + item, sign * weight)
                state.price[item] = _price_of(layout, state, row.item + item)


@subroutine
def _add_weight(layout: Layout, state: State, number: int, place: int, weight: float) -> None:
    column = state.columns[number, place]
    column.weight += weight
    for index in range(column.length if weight else 0):
        item = layout.rows[number].item + state.items[number, place, index]
        _add_share(layout, state, item, weight)


@helper
def _add_share(layout: Layout, state: State, item: int, weight: float) -> None:
    state.share[item] += weight
    for index in range(layout.use_start[item], layout.use_start[item + 1]):
        use = layout.uses[index]
        state.sums[use.index].total += weight * use.amount
        _set_price(state, state.sums[use.index])
