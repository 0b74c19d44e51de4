"""Changes to the order of the tasks, their options and their wishes."""

import math

from solver_mcp.engines.jit import below, helper, uniform
from solver_mcp.engines.projects.records import FAR, State


@helper
def inherit(state: State, father: int, mother: int) -> None:
    """A stretch of the father's order, and around it the other tasks as the mother has them."""
    control, tasks, count = state.control[0], state.tasks, len(state.tasks)
    low, high = 0, count
    if mother != father:
        length = int(count * (0.25 + 0.5 * uniform(control)))
        low = below(control, count - length + 1)
        high = low + length
    for rank in range(count):
        number = state.genes[father, rank].order
        tasks[number].rank, state.order[rank] = rank, number
    early, late = 0, high
    for rank in range(count):
        number = state.genes[mother, rank].order
        task = tasks[number]
        gene = state.genes[father if low <= task.rank < high else mother, number]
        task.option, task.wish, task.overloads = gene.option, gene.wish, gene.overloads
        if task.rank < low:
            state.order[early], early = number, early + 1
        elif task.rank >= high:
            state.order[late], late = number, late + 1


@helper
def mutate(state: State, father: int) -> None:
    control, count = state.control[0], len(state.tasks)
    rank = control.fixed + below(control, count - control.fixed)
    number, other = state.order[rank], 0
    task, kind, step = state.tasks[number], uniform(control), 2 * below(control, 2) - 1
    if control.waits and below(control, 4) == 0:
        _change_wish(state, father, rank)
        return
    choices, source = task.last_option - task.first_option, state.options[task.option].value
    changes = choices > 1 and kind < 0.5
    if changes:
        own = task.option - task.first_option
        task.option = task.first_option + (own + 1 + below(control, choices - 1)) % choices
        task.roams, task.wish = kind < 0.05, -FAR
        if kind > 0.45:
            _bring_partners(state, number, source)
    target = _rival(state, rank, step)
    other = state.order[target]
    is_trade = changes and 0.25 < kind <= 0.45
    if is_trade and (not _put_on(state, other, source) or below(control, 4) == 0):
        state.tasks[other].roams = True
    for turn in range(2 if kind > 0.85 else 1):
        if not changes or below(control, 2):
            origin = target - step if turn else rank
            if not turn or state.order[origin] == other:
                _drag(state, origin, rank if turn else target)


@helper
def _rival(state: State, rank: int, step: int) -> int:
    """The rank of a task nearby that shares a bank with it; now and then, of any task."""
    control, option = state.control[0], state.options[state.tasks[state.order[rank]].option]
    passes = int(math.exp(uniform(control) ** 2 * math.log(len(state.tasks))))
    bank = -1
    if option.first_use < option.last_use and below(control, 8):
        bank = state.uses[
            option.first_use + below(control, option.last_use - option.first_use)
        ].bank
    while passes and control.fixed <= rank + step < len(state.tasks):
        rank += step
        other = state.options[state.tasks[state.order[rank]].option]
        shares = bank < 0
        for index in range(other.first_use, other.last_use):
            shares |= state.uses[index].bank == bank
        passes -= shares
    return rank


@helper
def _drag(state: State, origin: int, target: int) -> None:
    """Moves a task past that rank, with all between that must stay beyond it."""
    tasks, side = state.tasks, int(target < origin)
    write, held, step = origin, 0, 1 - 2 * side
    for rank in range(origin, target + step, step):
        number = state.order[rank]
        hangs, slot = rank == origin, side * len(tasks) + number
        for index in range(state.arc_start[slot], state.arc_start[slot + 1]):
            hangs |= bool(state.arcs[index].is_lag and tasks[state.arcs[index].other].is_marked)
        if hangs:
            tasks[number].is_marked, state.scratch[held], held = True, number, held + 1
        else:
            state.order[write], write = number, write + step
    for index in range(held):
        state.order[write], write = state.scratch[index], write + step
        tasks[state.scratch[index]].is_marked = False


@helper
def _put_on(state: State, number: int, value: int) -> bool:
    task = state.tasks[number]
    for choice in range(task.first_option, task.last_option):
        if state.options[choice].value == value:
            task.option, task.wish = choice, -FAR
            return True
    return False


@helper
def _bring_partners(state: State, number: int, source: int) -> None:
    """Those that arcs join it to, and that were on its value, follow it: a whole job moves."""
    tasks, value = state.tasks, state.options[state.tasks[number].option].value
    state.scratch[0], pending = number, 1
    while pending:
        pending -= 1
        number = state.scratch[pending]
        for slot in range(number, 2 * len(tasks), len(tasks)):
            for index in range(state.arc_start[slot], state.arc_start[slot + 1]):
                other = state.arcs[index].other
                is_left = state.options[tasks[other].option].value == source
                if is_left and _put_on(state, other, value):
                    state.scratch[pending], pending = other, pending + 1


@helper
def _change_wish(state: State, father: int, rank: int) -> None:
    control, number = state.control[0], state.order[rank]
    task, kind, start = state.tasks[number], below(control, 8), state.genes[father, number].start
    option = state.options[task.option]
    if kind == 0 and control.has_soft_banks:
        task.overloads = not task.overloads
    elif kind < 3 and task.wish > -FAR:
        task.wish = -FAR
    elif kind < 2:
        task.wish = option.ideal
    elif kind < 5:
        other = state.order[_rival(state, rank, 2 * below(control, 2) - 1)]
        length = state.options[state.tasks[other].option].duration
        task.wish = state.genes[father, other].start + length * below(control, 2)
        task.wish -= option.duration * below(control, 2)
    else:
        reach = 4 * control.typical if kind < 7 else control.last - option.release
        steps = int(math.exp(uniform(control) * math.log(2 + max(0, reach) / control.step)))
        task.wish = min(control.last, start + control.step * steps * (2 * below(control, 2) - 1))
