"""Proposing a move: which entities go where."""

from solver_mcp.engines.annealing.records import (
    CHANGE,
    EMPTY,
    EXCHANGE,
    HABITS,
    KEMPE,
    LOAD,
    PUSH,
    SWAP,
    Layout,
    State,
)
from solver_mcp.engines.jit import below, helper


@helper
def propose(layout: Layout, state: State, kind: int, step: int) -> tuple[int, int]:
    """Fill `state.moves`. Gives their number, 0 if one is not allowed, and the work done."""
    control = state.control[0]
    if kind == LOAD:
        return _add(state, 0, step, state.goal[step]), 1
    if control.troubled and below(control, 100) < control.urgency:
        entity = int(state.troubled[below(control, control.troubled)])
    else:
        entity = below(state.control[0], len(state.value))
    source, target = state.value[entity], _draw_value(state, entity)
    if source == target or not state.allowed[entity, target]:
        return 0, 1
    if kind == CHANGE:
        return _add(state, 0, entity, target), 1
    if kind in (SWAP, PUSH):
        if not state.held[target]:
            return 0, 1
        other = state.holders[target, below(state.control[0], state.held[target])]
        onward = source if kind == SWAP else _draw_value(state, other)
        if onward == target or not state.allowed[other, onward]:
            return 0, 1
        _add(state, 0, entity, target)
        return _add(state, 1, other, onward), 2
    if kind == KEMPE:
        return _kempe_chain(layout, state, entity, source, target)
    if kind == EXCHANGE:
        return _exchange(layout, state, entity, source, target)
    return _empty(state, source) if kind == EMPTY else _fill(state, target)


@helper
def _add(state: State, count: int, entity: int, target: int) -> int:
    move = state.moves[count]
    move.entity, move.source, move.target = entity, state.value[entity], target
    return count + 1


@helper
def _draw_value(state: State, entity: int) -> int:
    if below(state.control[0], 100) < state.control[0].habit:
        return int(state.habits[entity, below(state.control[0], HABITS)])
    start = state.option_start[entity]
    return int(
        state.options[start + below(state.control[0], state.option_start[entity + 1] - start)]
    )


@helper
def _kempe_chain(
    layout: Layout, state: State, entity: int, one: int, other: int
) -> tuple[int, int]:
    """Move the entity, then whoever a hard pair would set against it the other way, and so on."""
    count, done, work, allowed = _add(state, 0, entity, other), 0, 0, True
    state.moving[entity] = 1
    while done < count and allowed:
        move = state.moves[done]
        done += 1
        if not state.costs[0, move.entity, move.target]:
            continue
        for index in range(layout.arc_start[move.entity], layout.arc_start[move.entity + 1]):
            arc = layout.arcs[index]
            there = state.value[arc.other]
            work += 1
            if (there != one) & (there != other) or arc.level or state.moving[arc.other]:
                continue
            if layout.tables[arc.table, move.target, there]:
                away = one + other - there
                allowed &= state.allowed[arc.other, away]
                count = _add(state, count, arc.other, away)
                state.moving[arc.other] = 1
    for index in range(count):
        state.moving[state.moves[index].entity] = 0
    return count * allowed, 1 + work // 8


@helper
def _exchange(layout: Layout, state: State, entity: int, one: int, other: int) -> tuple[int, int]:
    """Two values trade what they hold between the moments of two entities, or all of it."""
    first = last = layout.moment[entity]
    for _ in range(1 + below(state.control[0], 2)):
        value = other if state.held[other] and below(state.control[0], 2) else one
        last = layout.moment[state.holders[value, below(state.control[0], state.held[value])]]
        if abs(last - first) < 8:
            break
    whole, count = below(state.control[0], 8) == 0, 0
    work = 2 + (state.held[one] + state.held[other]) // 4
    for source, target in ((one, other), (other, one)):
        for seat in range(state.held[source]):
            holder = state.holders[source, seat]
            if whole or min(first, last) <= layout.moment[holder] <= max(first, last):
                if not state.allowed[holder, target]:
                    return 0, work
                count = _add(state, count, holder, target)
    return count, work


@helper
def _own_cost(state: State, entity: int, value: int) -> float:
    cost = 0.0
    for rank in range(3):
        cost += state.levels[rank].weight * state.costs[rank, entity, value]
    return cost


@helper
def _empty(state: State, source: int) -> tuple[int, int]:
    """Each holder goes to the cheapest of the other values in use."""
    work = 1
    for seat in range(state.held[source]):
        entity, cheapest, target = state.holders[source, seat], 1e300, source
        for index in range(state.option_start[entity], state.option_start[entity + 1]):
            value = state.options[index]
            if value != source and state.held[value]:
                cost = _own_cost(state, entity, value) + 1e-9 * below(state.control[0], 1000)
                if cost < cheapest:
                    cheapest, target = cost, value
        work += (state.option_start[entity + 1] - state.option_start[entity]) // 4
        if target == source:
            return 0, work
        _add(state, seat, entity, target)
    return state.held[source], work


@helper
def _fill(state: State, target: int) -> tuple[int, int]:
    """An unused value takes every entity that it would serve more cheaply."""
    if state.held[target]:
        return 0, 1
    count = 0
    for entity in range(len(state.value)):
        saving = _own_cost(state, entity, state.value[entity]) - _own_cost(state, entity, target)
        if saving > 0 and state.allowed[entity, target]:
            count = _add(state, count, entity, target)
    return count, 1 + len(state.value) // 2
