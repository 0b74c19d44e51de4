"""Every start and end in the active lists."""

from solver_mcp.engines.jit import helper
from solver_mcp.engines.list_annealing.kernel.formulas import run
from solver_mcp.engines.list_annealing.records import (
    DURATION,
    EARLIEST,
    TRAVEL,
    WAITS,
    Machine,
    State,
)


@helper
def time_lists(machine: Machine, state: State, may_cycle: bool) -> bool:
    """False at a cycle, unless `may_cycle`: then a wait is given up, which costs its term 1."""
    control, entities, left = state.control[0], len(state.best), 0
    for slot in range(control.active):
        number = state.active[slot]
        if number < len(state.lists) - 1:
            owner = machine.nodes[entities + number]
            owner.end, state.lists[number].timed = owner.start, 0
            left += state.lists[number].length
            for term in range(len(state.terms)):
                if state.terms[term].kind == WAITS:
                    state.shares[number, term].cost = 0
    is_stuck = False
    while left:
        before = left
        for slot in range(control.active):
            number = state.active[slot]
            own = state.lists[number]
            while number < len(state.lists) - 1 and own.timed < own.length:
                if not _time_next_stop(machine, state, number, is_stuck or not control.coupled):
                    break
                left, is_stuck = left - 1, False
        is_stuck = left == before
        if is_stuck and not may_cycle:
            return False
    return True


@helper
def _time_next_stop(machine: Machine, state: State, number: int, gives_up: bool) -> bool:
    own, bindings, entities = state.lists[number], machine.bindings, len(state.best)
    stop, owner = state.stops[number, own.timed], entities + number
    node, start = machine.nodes[stop], -1e300
    for place in range(state.wait_start[stop], state.wait_start[stop + 1]):
        pair = state.pairs[state.waits_of[place]]
        term, earlier = state.terms[pair.term], machine.nodes[pair.first]
        if earlier.list == len(state.lists) - 1 or (term.together and earlier.list != number):
            continue
        bindings[0], bindings[1], bindings[2], bindings[3] = (
            pair.first,
            entities + earlier.list,
            stop,
            owner,
        )
        if not run(machine, term.selected):
            continue
        if earlier.index < state.lists[earlier.list].timed:
            start = max(start, earlier.end + run(machine, term.amount))
        elif gives_up:
            state.shares[number, pair.term].cost += 1
        else:
            return False
    bindings[0], bindings[1], bindings[2] = node.previous if own.timed else owner, owner, stop
    start = max(start, machine.nodes[owner].end + run(machine, TRAVEL))
    bindings[0] = stop
    node.start = max(start, run(machine, EARLIEST))
    node.end = end = node.start + run(machine, DURATION)
    own.timed += 1
    if own.timed == own.length and state.control[0].closed:
        bindings[2] = owner
        end += run(machine, TRAVEL)
    machine.nodes[owner].end = end
    return True
