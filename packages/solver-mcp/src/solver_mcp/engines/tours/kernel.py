"""Chains of 3-opt moves between kicks. Every change of the tour is a series of reversals.

Nodes t1 to t6 are named as by Lin and Kernighan: a move drops the legs t1-t2, t3-t4 and t5-t6,
and adds t2-t3, t4-t5 and t6-t1. Where legs differ by direction, it may only swap two stretches.
"""

import math

from solver_mcp.engines.jit import below, entry, helper, uniform
from solver_mcp.engines.tours.records import DEPTH, State

_WALK = 12


@entry
def advance(state: State, rounds: int) -> int:
    """A round tries chains from one node, or judges the last kick and gives the next."""
    control = state.control[0]
    for _ in range(rounds):
        if control.waiting:
            control.waiting -= 1
            node = state.queue[control.waiting]
            state.queued[node] = False
            for _side in range(2):
                control.cost -= _try_chain(state, node)
                control.step, control.mirrored = -control.step, 1 - control.mirrored
        else:
            _judge(state)
            _kick(state)
    return rounds


@helper
def _beside(state: State, node: int, way: int) -> int:
    place, size = state.place[node] + way * state.control[0].step, len(state.order)
    return state.order[0 if place == size else place]  # type: ignore[no-any-return]


@helper
def _ahead(state: State, origin: int, node: int) -> int:
    steps: int = (state.place[node] - state.place[origin]) * state.control[0].step
    return steps + len(state.order) if steps < 0 else steps


@helper
def _leg(state: State, origin: int, node: int) -> int:
    if state.control[0].mirrored:
        origin, node = node, origin
    return state.legs[origin, node]  # type: ignore[no-any-return]


@helper
def _plan(state: State, slot: int, first: int, last: int) -> int:
    state.flips[slot, 0], state.flips[slot, 1] = first, last
    return slot + 1


@helper
def _flip(state: State, first: int, last: int) -> None:
    """Reverses the stretch or, if that is shorter, the rest and the way `order` is read."""
    control, order, size = state.control[0], state.order, len(state.order)
    low, high, length = state.place[first], state.place[last], _ahead(state, first, last) + 1
    if control.step < 0:
        low, high = high, low
    if 2 * length > size:
        low, high, length, control.step = high + 1, low - 1, size - length, -control.step
    for _ in range(length >> 1):
        low, high = 0 if low == size else low, size - 1 if high < 0 else high
        one, other = order[low], order[high]
        order[low], order[high] = other, one
        state.place[other], state.place[one] = low, high
        low, high = low + 1, high - 1


@helper
def _wake(state: State, node: int) -> None:
    control = state.control[0]
    if not state.queued[node]:
        state.queued[node], state.queue[control.waiting] = True, node
        control.waiting += 1


@helper
def _try_chain(state: State, t1: int) -> int:
    """Returns the gain of the first chain that has one, or else leaves the tour as it was."""
    control = state.control[0]
    control.chain += 1
    control.flips, gain = 0, 0
    for _ in range(DEPTH):
        done = control.flips
        gain = _plan_move(state, t1, gain)
        if control.flips == done:
            break
        for slot in range(done, control.flips):
            _flip(state, state.flips[slot, 0], state.flips[slot, 1])
        if gain > 0:
            _wake_flipped(state)
            return gain
    for slot in range(control.flips - 1, -1, -1):
        _flip(state, state.flips[slot, 1], state.flips[slot, 0])
    return 0


@helper
def _wake_flipped(state: State) -> None:
    for slot in range(state.control[0].flips):
        for end in range(2):
            for way in range(-1, 2):
                _wake(state, _beside(state, state.flips[slot, end], way))


@helper
def _plan_move(state: State, t1: int, gain: int) -> int:
    """Plans the first move that shortens the tour or else the most promising. Returns the gain."""
    control = state.control[0]
    candidates, t2 = state.candidates[control.mirrored], _beside(state, t1, 1)
    opened, slot = gain + _leg(state, t1, t2), control.flips
    promise = best3 = best4 = best5 = best6 = 0
    for third in candidates[t2]:
        t3 = third.node
        if opened <= third.cost:
            break
        if t3 == t1:
            continue
        for way in range(1 if control.directed else -1, 2, 2):
            t4 = _beside(state, t3, way)
            if t4 == t2:
                continue
            halfway, span = opened - third.cost + _leg(state, t3, t4), _ahead(state, t2, t3)
            if way < 0 and halfway > _leg(state, t1, t4):
                control.flips = _plan(state, slot, t2, t4)
                return halfway - _leg(state, t1, t4)  # type: ignore[no-any-return]
            for fifth in candidates[t4]:
                t5 = fifth.node
                if halfway <= fifth.cost:
                    break
                inside = _ahead(state, t2, t5) < span
                if t5 == t3 or (t5 == t1 if way < 0 else not inside):
                    continue
                for turn in range(1 if control.directed else -1, 2, 2):
                    if (turn > 0) != inside if way < 0 else (turn < 0 and t5 == t2):
                        continue
                    t6 = _beside(state, t5, turn)
                    total = halfway - fifth.cost + _leg(state, t5, t6)
                    closed = total - _leg(state, t1, t6)
                    fresh = min(state.chained[t5], state.chained[t6]) < control.chain
                    if t6 != t4 and gain <= 0 and (closed > 0 or (fresh and total > promise)):
                        promise, gain, best3, best4, best5, best6 = total, closed, t3, t4, t5, t6
        if gain > 0:
            break
    if promise:
        _plan_flips(state, t2, best3, best4, best5, best6)
    return gain


@helper
def _plan_flips(state: State, t2: int, t3: int, t4: int, t5: int, t6: int) -> None:
    control = state.control[0]
    slot = control.flips
    if t4 != _beside(state, t3, 1):
        control.flips = _plan(state, _plan(state, slot, t2, t4), t4, t6)
    elif t6 != _beside(state, t5, 1):
        control.flips = _plan(state, _plan(state, slot, t2, t6), t5, t3)
    else:
        control.flips = _plan(state, _plan(state, _plan(state, slot, t2, t3), t3, t6), t5, t2)
    for node in (t2, t3, t4, t5):
        state.chained[node] = control.chain


@helper
def _judge(state: State) -> None:
    """Keeps what the last kick led to, or goes back."""
    control = state.control[0]
    if control.cost < control.best_cost:
        control.best_cost, control.best_step = control.cost, control.step
        for place in range(len(state.order)):
            state.best[place] = state.order[place]
    if control.cost - control.kept_cost <= -control.temperature * math.log(uniform(control)):
        control.kept_cost, control.kept_step = control.cost, control.step
        for place in range(len(state.order)):
            state.kept[place] = state.order[place]
    else:
        control.cost, control.step = control.kept_cost, control.kept_step
        for place in range(len(state.order)):
            state.order[place] = state.kept[place]
            state.place[state.kept[place]] = place


@helper
def _kick(state: State) -> None:
    """A double bridge, which no chain undoes, between four nodes that a random walk meets."""
    control = state.control[0]
    control.kicks += 1
    a = b = c = d = below(control, len(state.order))
    for _ in range(3):
        b, c = c, d
        for _step in range(_WALK):
            d = state.candidates[
                below(control, 2), d, below(control, state.candidates.shape[2])
            ].node
        if not below(control, _WALK):
            d = below(control, len(state.order))
    for _ in range(2):
        if _ahead(state, a, b) > _ahead(state, a, c):
            b, c = c, b
        if _ahead(state, a, c) > _ahead(state, a, d):
            c, d = d, c
    if a == b or b == c or c == d:
        return
    for node, other in ((a, c), (b, d), (c, a), (d, b)):
        after = _beside(state, node, 1)
        control.cost += _leg(state, other, after) - _leg(state, node, after)
        _wake(state, node)
        _wake(state, after)
    after_a, after_b, after_c = _beside(state, a, 1), _beside(state, b, 1), _beside(state, c, 1)
    for first, last in ((after_a, d), (d, after_c), (c, after_b), (b, after_a)):
        _flip(state, first, last)
