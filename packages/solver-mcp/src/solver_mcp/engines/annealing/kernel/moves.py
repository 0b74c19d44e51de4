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

_LONGEST_DISPLACEMENT = 8


@helper
def propose(layout: Layout, state: State, kind: int, step: int) -> tuple[int, int]:
    """Fill `state.moves`. Gives their number, 0 if one is not allowed, and the work done."""
    control = state.control[0]
    if kind == LOAD:
        return _add(layout, state, 0, step, state.goal[step]), 1
    if control.troubled and below(control, 100) < control.urgency:
        entity = int(state.troubled[below(control, control.troubled)])
    else:
        entity = below(state.control[0], len(state.value))
    source, target = state.value[entity], _draw_value(layout, state, entity)
    if source == target or not state.allowed[entity, target]:
        return 0, 1
    is_exclusive = control.exclusive and control.focus
    if kind == CHANGE and not (is_exclusive and state.held[target]):
        return _add(layout, state, 0, entity, target), 1
    if kind in (CHANGE, SWAP, PUSH):
        if not state.held[target]:
            return 0, 1
        other = state.holders[target, below(state.control[0], state.held[target])]
        onward = _draw_value(layout, state, other) if kind == PUSH else source
        if onward == target or not state.allowed[other, onward]:
            return 0, 1
        if onward == source:
            if layout.twin[entity] == layout.twin[other]:
                return 0, 1
        elif is_exclusive and state.held[onward]:
            return 0, 1
        _add(layout, state, 0, entity, target)
        return _add(layout, state, 1, other, onward), 2
    if kind == KEMPE:
        return _kempe_chain(layout, state, entity, target)
    if kind == EXCHANGE:
        return _exchange(layout, state, entity, source, target)
    return _empty(layout, state, source) if kind == EMPTY else _fill(layout, state, target)


@helper
def _add(layout: Layout, state: State, count: int, entity: int, target: int) -> int:
    move = state.moves[count]
    move.entity, move.source, move.target = entity, state.value[entity], target
    move.leaves, move.enters = layout.pair_class[move.source], layout.pair_class[target]
    return count + 1


@helper
def _draw_value(layout: Layout, state: State, entity: int) -> int:
    if below(state.control[0], 100) < state.control[0].habit:
        return int(state.habits[entity, below(state.control[0], HABITS)])
    if len(layout.keeps):
        kept = layout.keeps[below(state.control[0], len(layout.keeps))]
        if kept >= 0:
            span = layout.peer_spans[state.value[entity], kept]
            return int(layout.peers[span[0] + below(state.control[0], span[1])])
    start = state.option_start[entity]
    return int(
        state.options[start + below(state.control[0], state.option_start[entity + 1] - start)]
    )


@helper
def _kempe_chain(layout: Layout, state: State, entity: int, target: int) -> tuple[int, int]:
    """Move the entity, then whoever a hard rule would set against it the other way, and so on.

    They trade pair classes and keep their ranks: lectures trade times and keep their rooms.
    """
    count, done, work = _add(layout, state, 0, entity, target), 0, 0
    one, other = state.moves[0].leaves, state.moves[0].enters
    state.moving[entity], allowed = 1, one != other
    while done < count and allowed:
        move = state.moves[done]
        done += 1
        if state.control[0].exclusive and state.held[move.target]:
            holder = state.holders[move.target, 0]
            if not state.moving[holder]:
                away = layout.across[move.leaves, layout.rank[move.target]]
                allowed &= state.allowed[holder, away] & (count < _LONGEST_DISPLACEMENT)
                count = _add(layout, state, count, holder, away)
                state.moving[holder] = 1
        if not state.costs[0, move.entity, move.enters]:
            continue
        for index in range(layout.arc_start[move.entity], layout.arc_start[move.entity + 1]):
            arc = layout.arcs[index]
            there = layout.pair_class[state.value[arc.other]]
            work += 1
            if (there != one) & (there != other) or arc.level or state.moving[arc.other]:
                continue
            if layout.tables[arc.table, move.enters, there]:
                away = layout.across[one + other - there, layout.rank[state.value[arc.other]]]
                allowed &= state.allowed[arc.other, away]
                count = _add(layout, state, count, arc.other, away)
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
                count = _add(layout, state, count, holder, target)
    return count, work


@helper
def _own_cost(layout: Layout, state: State, entity: int, value: int) -> float:
    cost = 0.0
    for rank in range(3):
        paired = state.costs[rank, entity, layout.pair_class[value]]
        cost += state.levels[rank].weight * (paired + layout.own[rank, entity, value])
    return cost


@helper
def _empty(layout: Layout, state: State, source: int) -> tuple[int, int]:
    """Each holder goes to the cheapest of the other values in use."""
    work = 1
    for seat in range(state.held[source]):
        entity, cheapest, target = state.holders[source, seat], 1e300, source
        for index in range(state.option_start[entity], state.option_start[entity + 1]):
            value = state.options[index]
            if value != source and state.held[value]:
                cost = _own_cost(layout, state, entity, value) + 1e-9 * below(
                    state.control[0], 1000
                )
                if cost < cheapest:
                    cheapest, target = cost, value
        work += (state.option_start[entity + 1] - state.option_start[entity]) // 4
        if target == source:
            return 0, work
        _add(layout, state, seat, entity, target)
    return state.held[source], work


@helper
def _fill(layout: Layout, state: State, target: int) -> tuple[int, int]:
    """An unused value takes every entity that it would serve more cheaply."""
    if state.held[target]:
        return 0, 1
    count = 0
    for entity in range(len(state.value)):
        saving = _own_cost(layout, state, entity, state.value[entity]) - _own_cost(
            layout, state, entity, target
        )
        if saving > 0 and state.allowed[entity, target]:
            count = _add(layout, state, count, entity, target)
    return count, 1 + len(state.value) // 2
