"""Serial schedule generation: each task in turn, as early as those placed so far allow."""

from typing import Any

from solver_mcp.engines.annealing.records import Layout
from solver_mcp.engines.annealing.records import State as Static
from solver_mcp.engines.jit import helper
from solver_mcp.engines.projects.kernel.calendars import aligned
from solver_mcp.engines.projects.kernel.pricing import gap_of, reassign
from solver_mcp.engines.projects.kernel.profiles import book, empty, first_room
from solver_mcp.engines.projects.records import BACKWARD, FAR, FAR_END, FORWARD, NEAR, SOFT, State

_RETRIES = 12
"""For each task, on average: how often it may be placed again for the sake of a max gap."""


@helper
def generate(
    state: State, layout: Layout, static: Static, side: int, origin: int, shifts: bool
) -> None:
    """If it `shifts`, the tasks are placed already, and each moves up to its ideal start."""
    control, tasks, order = state.control[0], state.tasks, state.order
    if not shifts:
        empty(state)
    for task in tasks:
        task.is_placed, task.wait = task.is_placed * shifts, -FAR
    rank, held, retries = 0, 0, _RETRIES * len(order)
    while rank < len(order):
        # Tasks from `rank` up to `held` are taken out again, the last first.
        number = order[held - 1 if held > rank and not shifts else rank]
        task, is_undone = tasks[number], held > rank and not shifts
        option = state.options[task.option]
        start, end = state.times[side, NEAR, number], state.times[side, FAR_END, number]
        if shifts and (-end >= option.ideal or not task.is_placed):
            rank += 1
            continue
        if task.is_placed:
            _book(state, option, side, start, end, -1)
            task.is_placed = False
        if is_undone:
            held -= 1
            continue
        task.rank = rank
        start, end = _choose(state, layout, static, number, side, origin, shifts)
        option = state.options[task.option]
        state.times[side, NEAR, number], state.times[side, FAR_END, number] = start, end
        state.times[1 - side, NEAR, number], state.times[1 - side, FAR_END, number] = -end, -start
        _book(state, option, side, start, end, 1)
        task.is_placed = not option.is_absent
        rank = held = rank + 1
        if control.checks_arcs and task.is_placed and retries > 0 and not shifts:
            rank = _hold_back(state, number, side, rank)
            retries -= held - rank


@helper
def _choose(
    state: State, layout: Layout, static: Static, number: int, side: int, origin: int, shifts: bool
) -> tuple[int, int]:
    task, control = state.tasks[number], state.control[0]
    own, start, end = task.option, 2 * FAR, 2 * FAR
    if side == FORWARD and task.rank < control.fixed:
        return state.options[own].release, state.options[own].release + state.options[own].duration
    if shifts:
        start, end = state.times[side, NEAR, number], state.times[side, FAR_END, number]
    for turn in range(1 + (task.last_option - task.first_option) * task.roams):
        choice = task.first_option + turn - 1 if turn else own
        option = state.options[choice]
        if turn and (choice == own or option.is_absent):
            continue
        if side == FORWARD:
            release = max(option.release, task.wish)
        else:
            release = -option.ideal - option.duration if shifts else max(origin, -option.latest_end)
        found = _fit(state, number, option, side, max(release, task.wait), end)
        if found[1] < end:
            if (
                turn
                and control.has_static
                and not reassign(layout, static, number, option.value, True)
            ):
                continue
            task.option, (start, end) = choice, found
    task.roams = False
    return start, end


@helper
def _fit(
    state: State, number: int, option: Any, side: int, start: int, worst: int
) -> tuple[int, int]:
    """It gives up on reaching the `worst` end."""
    least_end, step, tasks = -FAR, state.control[0].step, state.tasks
    slot = side * len(tasks) + number
    for index in range(state.arc_start[slot], state.arc_start[slot + 1]):
        arc = state.arcs[index]
        if tasks[arc.other].is_placed:
            time = state.times[side, arc.other_point, arc.other] + gap_of(state, arc, option)
            if arc.own_point == NEAR:
                start = max(start, time)
            else:
                least_end = max(least_end, time)
    is_plain = step == 1 and option.first_stretch == option.last_stretch
    start = start if option.pauses else max(start, least_end - option.duration)
    index, suited, length = option.first_use, 0, option.duration
    while True:
        if not is_plain and not suited:
            start, end = aligned(state.stretches, option, side, step, start, least_end)
            length = end - start
        end = start + length
        if suited == option.last_use - option.first_use or end >= worst:
            return start, end
        use = state.uses[index]
        index = index + 1 if index + 1 < option.last_use else option.first_use
        suited += 1
        if not (tasks[number].overloads and state.banks[use.bank].kind == SOFT):
            room = first_room(state, use, side, start, end, option.duration)
            if room > start:
                start, suited = room, int(is_plain)


@helper
def _book(state: State, option: Any, side: int, start: int, end: int, sign: int) -> None:
    for index in range(option.first_use, option.last_use):
        book(state, state.uses[index], side, start, end, sign)


@helper
def _hold_back(state: State, number: int, side: int, rank: int) -> int:
    """Those placed too early for this task wait longer. Returns the rank from which to go on."""
    tasks, slot = state.tasks, (1 - side) * len(state.tasks) + number
    for index in range(state.arc_start[slot], state.arc_start[slot + 1]):
        arc = state.arcs[index]
        other = tasks[arc.other]
        if other.is_placed and (side == BACKWARD or other.rank >= state.control[0].fixed):
            gap = gap_of(state, arc, state.options[tasks[number].option])
            time = state.times[1 - side, arc.other_point, arc.other] + gap
            lack = time - state.times[1 - side, arc.own_point, number]
            if lack > 0:
                other.wait = max(other.wait, state.times[side, NEAR, arc.other] + lack)
                rank = min(rank, other.rank)
    return rank
