"""What a move changes, and making it."""

from typing import Any

from solver_mcp.engines.annealing.records import (
    BITS,
    BLAME,
    CLASHING,
    GAPS,
    HABITS,
    OPENING,
    SQUARED,
    STANDING,
    Layout,
    State,
)
from solver_mcp.engines.jit import below, helper


@helper
def weigh_tables(layout: Layout, state: State, count: int) -> tuple[float, int]:
    """The change in own and pair costs, noted on each level; and the work done."""
    for rank in range(BLAME + 1):
        level, change = state.levels[rank], 0.0
        if level.paired:
            for index in range(count):
                move = state.moves[index]
                change += state.costs[rank, move.entity, move.enters]
                change -= state.costs[rank, move.entity, move.leaves]
        if level.owned:
            for index in range(count):
                move = state.moves[index]
                change += layout.own[rank, move.entity, move.target]
                change -= layout.own[rank, move.entity, move.source]
        level.change = change
    work = _correct_for_pairs_within(layout, state, count) if count > 1 and len(layout.arcs) else 0
    energy = 0.0
    for rank in range(BLAME + 1):
        energy += state.levels[rank].weight * state.levels[rank].change
    return energy, work


@helper
def _correct_for_pairs_within(layout: Layout, state: State, count: int) -> int:
    """`costs` supposes that the partner stays where it is."""
    work = 0
    for index in range(count):
        state.moving[state.moves[index].entity] = index + 1
    for index in range(count - 1):
        move = state.moves[index]
        if move.leaves == move.enters:
            continue
        start, end = int(layout.arc_start[move.entity]), int(layout.arc_start[move.entity + 1])
        if count == 2:  # partners are sorted, so guess the place and look around it
            partner = state.moves[1].entity
            place = start + int((end - start) * (partner / len(state.value)))
            while place > start and layout.arcs[place - 1].other >= partner:
                place -= 1
            while place < end and layout.arcs[place].other < partner:
                place += 1
            start = place
            while place < end and layout.arcs[place].other == partner:
                place += 1
            end = place
        work += end - start
        for place in range(start, end):
            arc = layout.arcs[place]
            if state.moving[arc.other] > index:
                other = state.moves[state.moving[arc.other] - 1]
                overlap = (
                    layout.tables[arc.table, move.enters, other.enters]
                    - layout.tables[arc.table, move.enters, other.leaves]
                    - layout.tables[arc.table, move.leaves, other.enters]
                    + layout.tables[arc.table, move.leaves, other.leaves]
                )
                state.levels[arc.level].change += arc.weight * overlap
                state.levels[BLAME].change += state.blame[place] * overlap
    for index in range(count):
        state.moving[state.moves[index].entity] = 0
    return 1 + work // 8


@helper
def shift_groups(layout: Layout, state: State, count: int, sign: int) -> None:
    """Make the move in the groups' totals, or with `sign` -1 take it back."""
    for index in range(count):
        move = state.moves[index]
        for factor in range(layout.member_row.shape[1]):
            row = layout.member_row[move.entity, factor]
            old = row + layout.member_column[move.source, factor]
            new = row + layout.member_column[move.target, factor]
            if old != new:
                _shift_members(layout, state, old, -sign)
                _shift_members(layout, state, new, sign)


@helper
def _shift_members(layout: Layout, state: State, cell: int, step: int) -> None:
    control = state.control[0]
    for place in range(layout.member_start[cell], layout.member_start[cell + 1]):
        member = layout.members[place]
        if member.mark >= 0:
            state.marks[member.mark] += step
            if state.marks[member.mark] != (step > 0):
                continue
        group = state.groups[member.group]
        group.total += step * member.amount
        group.count += step
        state.touched[control.touched] = member.group
        control.touched += 1 - group.touched
        group.touched = 1


@helper
def weigh_groups(state: State) -> tuple[float, int]:
    energy, work = 0.0, 0
    for index in range(state.control[0].touched):
        group = state.groups[state.touched[index]]
        group.trial_cost = _cost(state, group)
        energy += group.weight * (group.trial_cost - group.cost)
        if (
            state.control[0].rebate
            and group.kind <= STANDING
            and not group.level
            and group.low <= 0
        ):
            filled = min(group.total, group.high) - min(group.filled, group.high)
            energy += state.control[0].rebate * group.weight * filled
        work += 1 + (group.marks >> 3) * (group.marks > BITS)
    return energy, work


@helper
def _cost(state: State, group: Any) -> float:
    if group.kind <= STANDING:
        excess = max(0.0, group.low - group.total) + max(0.0, group.total - group.high)
        return float(excess if group.count or group.kind == STANDING else 0.0)
    if group.kind == SQUARED:
        return float(group.total * group.total)
    if group.kind == CLASHING:
        return float(max(0.0, group.total * (group.total - 1) / 2 - group.low))
    if group.kind == OPENING:
        return float(group.low if group.count else 0.0)
    if group.marks <= BITS:
        return _cost_of_bits(group)
    cost, length, begun, gaps = 0.0, 0, False, group.kind == GAPS
    for mark in range(group.first_mark, group.first_mark + group.marks):
        taken = state.marks[mark] > 0
        if taken != gaps:
            length += 1
        else:
            if length and (begun or not gaps):
                cost += max(0.0, group.low - length) + max(0.0, length - group.high)
            length, begun = 0, True
    if length and not gaps:
        cost += max(0.0, group.low - length) + max(0.0, length - group.high)
    return cost


@helper
def _cost_of_bits(group: Any) -> float:
    """Of stretches, all at once: a stretch of k or more still starts a bit after k - 1 shifts."""
    bits = int(group.total)
    if group.kind == GAPS:
        up_to_last = bits
        for power in range(6):
            up_to_last |= up_to_last >> (1 << power)
        bits = ~bits & up_to_last & (bits | -bits)
    starts = bits & ~(bits << 1)
    cost = max(0.0, group.low - 1) * _count_bits(starts)
    for shift in range(1, int(min(group.low, BITS + 1.0))):
        starts &= bits >> shift
        cost -= _count_bits(starts)
    if group.high < BITS:
        for _ in range(int(group.high)):
            bits &= bits >> 1
        cost += _count_bits(bits)
    return float(cost)


@helper
def _count_bits(bits: int) -> int:
    """LLVM turns this loop into one instruction."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@helper
def release_groups(state: State, accepted: bool) -> None:
    control = state.control[0]
    for index in range(control.touched):
        group = state.groups[state.touched[index]]
        group.touched = 0
        if accepted:
            state.levels[group.level].change += group.unit * (group.trial_cost - group.cost)
            control.relief += group.weight * (group.trial_cost - group.cost)
            if not group.level:
                control.hard_relief += group.weight * (group.trial_cost - group.cost)
            group.cost, group.filled = group.trial_cost, group.total
    control.touched = 0


@helper
def commit(layout: Layout, state: State, count: int) -> int:
    """Gives the work done."""
    work = 0
    for index in range(count):
        move = state.moves[index]
        entity = move.entity
        state.held[move.source] -= 1
        last = state.holders[move.source, state.held[move.source]]
        state.holders[move.source, state.seat[entity]] = last
        state.seat[last] = state.seat[entity]
        state.seat[entity] = state.held[move.target]
        state.holders[move.target, state.held[move.target]] = entity
        state.held[move.target] += 1
        state.value[entity] = move.target
        _remember(state, entity, move.target)
        if move.leaves == move.enters:
            continue
        for place in range(layout.arc_start[entity], layout.arc_start[entity + 1]):
            arc = layout.arcs[place]
            for step in range(4 if state.blame[place] else 2):
                rank = arc.level if step < 2 else BLAME
                weight = arc.weight if step < 2 else state.blame[place]
                value = move.enters if step & 1 else move.leaves
                work += charge_partner(
                    layout, state, arc, rank, value, weight if step & 1 else -weight
                )
    for rank in range(3):
        state.levels[rank].total += state.levels[rank].change
    return count + work // 32


@helper
def charge_partner(
    layout: Layout, state: State, arc: Any, rank: int, value: int, weight: float
) -> int:
    start, end = layout.spans[arc.table, value, 0], layout.spans[arc.table, value, 1]
    costs, row = state.costs[rank, arc.other, start:end], layout.tables[arc.table, value, start:end]
    for column in range(len(row)):
        costs[column] += weight * row[column]
    return 16 + len(row)


@helper
def _remember(state: State, entity: int, value: int) -> None:
    known = False
    for index in range(HABITS):
        known |= state.habits[entity, index] == value
    if not known:
        state.habits[entity, below(state.control[0], HABITS)] = value
