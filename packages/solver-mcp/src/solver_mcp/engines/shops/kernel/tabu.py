"""Moves of the operations on one critical path: within their blocks (N7), or to another machine.

With changeovers any new neighbour may gain, so the blocks' edges mean nothing.
"""

from solver_mcp.engines.jit import below, entry, helper
from solver_mcp.engines.shops.kernel.timing import (
    changeover,
    finish,
    insert,
    link,
    may_pass,
    reorder,
    retime,
)
from solver_mcp.engines.shops.records import AFTER, BEFORE, NONE, TABOO_SLOTS, State

_NEAR = 24
"""Longer moves take longer to estimate, so only a sample of them is."""
_FAR = 50
_UNREACHED = 2**62


@entry
def advance(state: State, rounds: int) -> int:
    """Returns how many moves it made: fewer than `rounds` once it is out of patience or moves."""
    control = state.control[0]
    for done in range(rounds):
        low, high = 0, len(state.order) - 1
        if control.fresh:
            _load(state)
        elif control.clock < control.deadline and control.best > control.bound and _choose(state):
            low, high = _move(state)
        else:
            return done
        retime(state, low, high)
        control.clock += 1
        if control.makespan < control.best:
            control.best, control.deadline = control.makespan, control.clock + control.patience
            for operation in range(len(state.order)):
                end = state.ends[BEFORE, operation]
                state.best[0, operation] = state.order[operation]
                state.best[1, operation] = state.machine[operation]
                state.best[2, operation] = end.path - end.duration
    return rounds


@helper
def _load(state: State) -> None:
    control = state.control[0]
    control.fresh, control.best = 0, _UNREACHED
    control.clock += 3 * control.tenure  # by when nothing is barred
    for machine in range(state.outermost.shape[1]):
        state.outermost[BEFORE, machine] = state.outermost[AFTER, machine] = NONE
    for rank in range(len(state.order)):
        operation = state.order[rank]
        state.rank[operation], choice = rank, state.choice[operation]
        insert(
            state, operation, choice, state.outermost[AFTER, state.options[choice].machine], NONE
        )


@helper
def _slot(operation: int, side: int, other: int) -> int:
    """Of the fact that `other` is on this side of the operation."""
    first, second = (operation, other) if side else (other, operation)
    return (first * 40503 + second) & (TABOO_SLOTS - 1)


@helper
def _trace(state: State) -> int:
    """Writes a random critical path, from its end to its start, and returns its length."""
    control, ends = state.control[0], state.ends[BEFORE]
    operation, ties, length = NONE, 0, 0
    for machine in range(state.outermost.shape[1]):
        last = state.outermost[AFTER, machine]
        if last != NONE and finish(state, machine) == control.makespan:
            ties += 1
            operation = operation if below(control, ties) else last
    while operation != NONE:
        state.critical[length], end = operation, ends[operation]
        start, length = end.path - end.duration, length + 1
        ties = 1 if ends[end.neighbour].path + end.changeover == start else 0
        operation = end.neighbour if ties else NONE
        for index in range(end.first_arc, end.last_arc):
            arc = state.arcs[index]
            if ends[arc.other].path + arc.gap == start:
                ties += 1
                operation = operation if below(control, ties) else arc.other
    return length


@helper
def _choose(state: State) -> bool:
    control, path = state.control[0], state.critical
    for move in state.moves:
        move.estimate, move.ties = _UNREACHED, 0
    length, last = _trace(state), 0
    for first in range(length):
        _weigh_other_machines(state, path[first])
        if control.changes_over:
            for side in range(2):
                _weigh_shifts(state, path[first], side, NONE)
            continue
        if first + 1 < length and state.ends[BEFORE, path[first]].neighbour == path[first + 1]:
            continue
        for side in range(2):
            edge, inner = (last, first) if side else (first, last)
            end = state.ends[side, path[edge]]
            if end.path == end.duration:
                continue  # Nothing lies beyond this edge of the block, so no change there gains.
            for place in range(last, first + 1):
                span = abs(place - edge)
                if not span or (span > _NEAR and below(control, span * span) > _NEAR * _NEAR):
                    continue
                for inwards in range(1 if span == 1 or place == inner else 2):
                    origin, target = (edge, place) if inwards else (place, edge)
                    _weigh_shifts(state, path[origin], int(target < origin), path[target])
        last = first + 1
    return bool(state.moves[0].ties + state.moves[1].ties)


@helper
def _weigh_shifts(state: State, operation: int, side: int, target: int) -> None:
    """Just past the target or, for NONE, past each operation in turn.

    Estimates the longest path through the operations that shift, as Balas and Vazacopoulos.
    """
    if target != NONE and not may_pass(state, operation, side, target):
        return
    near, far, machine = state.ends[1 - side], state.ends[side], state.machine[operation]
    last, other = near[operation].neighbour, far[operation].neighbour
    reach, through, barred, passed = near[last].path, 0, False, 0
    while other != NONE:
        if target == NONE and (passed == _FAR or not may_pass(state, operation, side, other)):
            break
        reach += changeover(state, machine, last, side, other)
        reach = max(reach, near[other].free) + near[other].duration
        through = max(through, reach + far[other].free)
        barred |= state.taboo[_slot(other, side, operation)] > state.control[0].clock
        last, other, passed = other, far[other].neighbour, passed + 1
        if target in (NONE, last):
            head = reach + changeover(state, machine, last, side, operation)
            tail = far[other].path + changeover(state, machine, operation, side, other)
            length = max(head, near[operation].free) + max(tail, far[operation].free)
            estimate = max(through, length + near[operation].duration)
            before, after = (last, other) if side else (other, last)
            is_barred = barred and estimate >= state.control[0].best
            _offer(state, operation, state.choice[operation], before, after, estimate, is_barred)
        if target == last:
            break


@helper
def _weigh_other_machines(state: State, operation: int) -> None:
    heads, tails = state.ends[BEFORE], state.ends[AFTER]
    first, last = state.option_start[operation], state.option_start[operation + 1]
    if last - first == 1:
        return
    ready, rest = 0, tails[operation].free
    for index in range(heads[operation].first_arc, heads[operation].last_arc):
        ready = max(ready, heads[state.arcs[index].other].path + state.arcs[index].gap)
    for choice in range(first, last):
        option = state.options[choice]
        start = max(ready, option.release)
        if choice == state.choice[operation]:
            continue
        barred = state.taboo[_slot(operation, AFTER, -1 - choice)] > state.control[0].clock
        # Where machines are full, a slower one only moves the bottleneck.
        waste = state.control[0].thrift * (option.duration - heads[operation].duration) // 4
        before, after = NONE, state.outermost[BEFORE, option.machine]
        while True:
            limit = state.moves[0].estimate - waste
            if max(start, heads[before].path) + option.duration + rest > limit:
                break
            head = heads[before].path + changeover(state, option.machine, operation, BEFORE, before)
            tail = tails[after].path + changeover(state, option.machine, operation, AFTER, after)
            estimate = max(start, head) + option.duration + max(rest, tail)
            safe = estimate <= limit
            for side in range(2):
                other = before if side else after
                safe = safe and (other == NONE or may_pass(state, operation, side, other))
            if safe:
                is_barred = barred and estimate >= state.control[0].best
                _offer(state, operation, choice, before, after, estimate + waste, is_barred)
            if after == NONE:
                break
            before, after = after, tails[after].neighbour


@helper
def _offer(
    state: State, operation: int, option: int, before: int, after: int, estimate: int, barred: bool
) -> None:
    control = state.control[0]
    move, estimate = state.moves[1 if barred else 0], 0 if barred else estimate
    if estimate <= move.estimate:
        move.ties = move.ties + 1 if estimate == move.estimate else 1
        if not below(control, move.ties):
            move.operation, move.option, move.before, move.after = operation, option, before, after
            move.estimate = estimate


@helper
def _move(state: State) -> tuple[int, int]:
    """Makes the chosen move and bars the way back. Returns the ranks between which it acted."""
    control, move = state.control[0], state.moves[0 if state.moves[0].ties else 1]
    operation, rank = move.operation, state.rank[move.operation]
    until = control.clock + control.tenure + below(control, control.tenure + 1)
    side = AFTER if move.before != NONE and state.rank[move.before] > rank else BEFORE
    passed = move.before if side else move.after
    if move.option == state.choice[operation]:
        other = operation
        while other != passed:
            other = state.ends[side, other].neighbour
            state.taboo[_slot(operation, side, other)] = until
    else:
        state.taboo[_slot(operation, AFTER, -1 - state.choice[operation])] = until
    before, after = state.ends[BEFORE, operation].neighbour, state.ends[AFTER, operation].neighbour
    link(state, state.machine[operation], before, after)
    insert(state, operation, move.option, move.before, move.after)
    last = rank if passed == NONE else state.rank[passed]
    last = last if side else min(last, rank)
    reorder(state, operation, side, last)
    return min(rank, last), max(rank, last)
