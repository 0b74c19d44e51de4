"""Every move exchanges two stretches, one of which may be empty, and may turn them round."""

from typing import Any

from solver_mcp.engines.annealing.records import State as Static
from solver_mcp.engines.jit import below, helper
from solver_mcp.engines.list_annealing.records import Machine, State

_LONGEST_FOLLOWED = 4


@helper
def make_move(machine: Machine, state: State, static: Static) -> bool:
    """Changes the lists, and says which are active. False if the dice gave no move."""
    control, nodes, nowhere = state.control[0], machine.nodes, len(state.lists) - 1
    entity = below(control, len(state.best))
    x, i = int(nodes[entity].list), int(nodes[entity].index)
    y, j = _target(machine, state, static, entity)
    after, room = state.lists[x].length - i, state.lists[y].length - j
    a, b, dice = _length(control), 0, below(control, 100)
    turn_a, turn_b = below(control, 4) == 0, below(control, 4) == 0
    if x == nowhere or y == nowhere:
        a, b = 1, dice & 1
    elif dice < 30:
        b = _length(control)
    elif dice < 50 and x == y:
        i, j = min(i + (i < j), j), max(i + (i < j), j)
        a = after = j - i
        turn_a = True
    elif dice < 50:
        skipped = i if dice == 30 else -(dice & 1)
        i, after, turn_a, turn_b = i - skipped, after + skipped, False, False
        a, b = after, room
        if dice == 30 and below(control, 2):
            j, b, room = 0, room + j, room + j
    a, b = min(a, after), min(b, room)
    if x == y and j < i:
        i, j, a, b, turn_a, turn_b = j, i, b, a, turn_b, turn_a
    if not a + b or not static.allowed[entity, y] or (x == y and (x == nowhere or i + a > j)):
        return False
    state.active[0], state.active[1], control.active = x, y, 1 + (x != y)
    _exchange(state, x, i, a, turn_a, y, j, b, turn_b)
    link(machine, state)
    if x != y and a + b <= _LONGEST_FOLLOWED and below(control, 8):  # parting may be worth it
        for k in range(a + b):
            moved = state.kept_stops[x, i + k] if k < a else state.kept_stops[y, j + k - a]
            if state.mate[moved] >= 0:
                _bring_mate(machine, state, moved)
    return True


@helper
def _length(control: Any) -> int:
    dice = below(control, 100)
    return 1 if dice < 65 else 2 if dice < 85 else 3 if dice < 95 else 4 + below(control, 8)


@helper
def _target(machine: Machine, state: State, static: Static, entity: int) -> tuple[int, int]:
    """A list, and a gap in it: beside a near stop, at about the same time, or anywhere."""
    control, nodes, dice = state.control[0], machine.nodes, below(state.control[0], 100)
    if dice < 75 and state.near.shape[1]:
        near = nodes[state.near[entity, below(control, 1 + below(control, state.near.shape[1]))]]
        return int(near.list), int(near.index) + (dice & 1)
    first = static.option_start[entity]
    number = int(static.options[first + below(control, static.option_start[entity + 1] - first)])
    length = int(state.lists[number].length)
    if dice % 5 == 0 or number == len(state.lists) - 1 or not nodes[len(state.best) + number].end:
        return number, below(control, length + 1)
    low, high = 0, length
    while low < high:
        middle = (low + high) >> 1
        if nodes[state.stops[number, middle]].start < nodes[entity].start:
            low = middle + 1
        else:
            high = middle
    reach = 2 << below(control, 3)
    return number, max(0, min(length, low + below(control, 2 * reach + 1) - reach))


@helper
def _exchange(
    state: State, x: int, i: int, a: int, turn_a: bool, y: int, j: int, b: int, turn_b: bool
) -> None:
    length_x, length_y = int(state.lists[x].length), int(state.lists[y].length)
    end = _copy(state, x, i, y, j, b, turn_b)
    end = _copy(state, x, end, x, i + a, (j if x == y else length_x) - i - a, False)
    if x != y:
        state.lists[x].length, end = end, j
    end = _copy(state, y, end, x, i, a, turn_a)
    state.lists[y].length = _copy(state, y, end, y, j + b, length_y - j - b, False)


@helper
def _copy(state: State, to: int, at: int, source: int, first: int, count: int, turned: bool) -> int:
    for k in range(count):
        state.stops[to, at + k] = state.kept_stops[source, first + (count - 1 - k if turned else k)]
    return at + count


@helper
def _bring_mate(machine: Machine, state: State, moved: int) -> None:
    pair, control = state.pairs[state.mate[moved]], state.control[0]
    mate, here = pair.first + pair.second - moved, machine.nodes[moved]
    there = machine.nodes[mate]
    if there.list == here.list or there.list != state.kept_nodes[moved].list:
        return
    source, target = state.lists[there.list], state.lists[here.list]
    source.length -= 1
    for index in range(there.index, source.length):
        state.stops[there.list, index] = state.stops[there.list, index + 1]
    room = target.length - here.index if mate == pair.second else here.index + 1
    offset = below(control, 1 + below(control, room))
    place = here.index + 1 + offset if mate == pair.second else here.index - offset
    for index in range(target.length, place, -1):
        state.stops[here.list, index] = state.stops[here.list, index - 1]
    state.stops[here.list, place] = mate
    target.length += 1
    link(machine, state)


@helper
def link(machine: Machine, state: State) -> None:
    """Tells the stops of the active lists where they stand."""
    nobody = len(machine.nodes) - 1
    for slot in range(state.control[0].active):
        number, previous = state.active[slot], nobody
        length = state.lists[number].length
        for index in range(length):
            stop = state.stops[number, index]
            node = machine.nodes[stop]
            node.list, node.index, node.previous, previous = number, index, previous, stop
            node.next = state.stops[number, index + 1] if index + 1 < length else nobody
