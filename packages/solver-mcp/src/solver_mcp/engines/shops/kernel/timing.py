"""The schedule: machine lists, a topological order, and longest paths from both sides."""

from solver_mcp.engines.jit import helper
from solver_mcp.engines.shops.records import AFTER, BEFORE, NONE, State


@helper
def changeover(state: State, machine: int, operation: int, side: int, other: int) -> int:
    """With `other` on this side of the operation."""
    if not state.control[0].changes_over:
        return 0
    before, after = (operation, other) if side else (other, operation)
    return int(state.changeovers[machine, state.families[before], state.families[after]])


@helper
def link(state: State, machine: int, before: int, after: int) -> None:
    for side, one, other in ((BEFORE, after, before), (AFTER, before, after)):
        if one == NONE:
            state.outermost[1 - side, machine] = other
        else:
            end = state.ends[side, one]
            end.neighbour, end.changeover = other, changeover(state, machine, one, side, other)


@helper
def insert(state: State, operation: int, choice: int, before: int, after: int) -> None:
    option = state.options[choice]
    state.choice[operation], state.machine[operation] = choice, option.machine
    state.ends[BEFORE, operation].release = option.release
    state.ends[BEFORE, operation].duration = state.ends[AFTER, operation].duration = option.duration
    for one, other in ((before, operation), (operation, after)):
        link(state, option.machine, one, other)


@helper
def reorder(state: State, operation: int, side: int, last: int) -> None:
    """Moves the operation, and all that hangs on it towards `side`, past rank `last`."""
    ends, step = state.ends[1 - side], 2 * side - 1
    write, held = state.rank[operation], 0
    for rank in range(write, last + step, step):
        other = state.order[rank]
        end = ends[other]
        hangs = other == operation or state.marked[end.neighbour]
        for arc in range(end.first_arc, end.last_arc):
            hangs |= state.marked[state.arcs[arc].other]
        if hangs:
            state.marked[other], state.scratch[held] = True, other
            held += 1
        else:
            state.order[write], state.rank[other] = other, write
            write += step
    for index in range(held):
        other = state.scratch[index]
        state.order[write], state.rank[other], state.marked[other] = other, write, False
        write += step


@helper
def retime(state: State, low: int, high: int) -> None:
    """After a change between these ranks."""
    for side in range(2):
        ends, step = state.ends[side], 1 - 2 * side
        rank = high if side else low
        for _ in range(high + 1 if side else len(state.order) - low):
            end = ends[state.order[rank]]
            free = end.release
            for index in range(end.first_arc, end.last_arc):
                arc = state.arcs[index]
                free = max(free, ends[arc.other].path + arc.gap)
            end.free = free
            end.path = max(free, ends[end.neighbour].path + end.changeover) + end.duration
            rank += step
    makespan = 0
    for machine in range(state.outermost.shape[1]):
        makespan = max(makespan, finish(state, machine))
    state.control[0].makespan = makespan


@helper
def finish(state: State, machine: int) -> int:
    last = state.outermost[AFTER, machine]
    return int(state.ends[BEFORE, last].path + state.ends[AFTER, last].changeover)


@helper
def may_pass(state: State, operation: int, side: int, other: int) -> bool:
    """Whether it surely makes no cycle if the operation stands beyond `other` on that side."""
    near, far, end = state.ends[1 - side], state.ends[side], state.ends[side, operation]
    for index in range(end.first_arc, end.last_arc):
        bound = state.arcs[index].other
        if bound == other or (
            (state.rank[bound] < state.rank[other]) == (side == AFTER)
            and near[bound].path <= near[other].path - near[other].duration
            and far[other].path <= far[bound].path - far[bound].duration
        ):
            return False
    return True
