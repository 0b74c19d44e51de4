"""One route's true times: its steps, the places of its breaks, and when it leaves."""

import math
from typing import Any

from solver_mcp.engines.jit import helper, subroutine
from solver_mcp.engines.list_annealing.kernel.formulas import run
from solver_mcp.engines.list_annealing.records import DURATION, EARLIEST, TRAVEL, Machine
from solver_mcp.engines.rich_routing.records import (
    AFTER,
    BESIDE,
    LEG,
    NO_BREAK,
    RELOAD,
    WORK,
    Rules,
)
from solver_mcp.engines.routing.records import NOW, State

TIE = 1e-7
_HAIR = 1e-10


@subroutine
def evaluate(machine: Machine, program: int) -> float:
    return run(machine, program)


@helper
def lay_steps(state: State, machine: Machine, rules: Rules, vehicle: int) -> int:
    """Tells the stops where they stand. Returns the number of steps."""
    size, visits, nobody = (
        state.routes[NOW, vehicle].size,
        state.visits[NOW, vehicle],
        len(machine.nodes) - 1,
    )
    owner = machine.bindings[1] = len(rules.stops) + rules.owners[vehicle].value
    count, trip, first, previous, here = 0, 0, 0, nobody, int(owner)
    for index in range(size):
        stop = visits[index + 1].node
        if visits[index + 1].reload:
            _lay(rules.steps[count], LEG, here, owner)
            _lay(rules.steps[count + 1], RELOAD, owner, owner)
            rules.steps[count + 1].length = rules.owners[vehicle].reload_time * (
                index >= state.vehicles[vehicle].locked
            )
            count, trip, first, here = count + 2, trip + 1, count + 2, int(owner)
        node = machine.nodes[stop]
        node.list, node.index, node.trip, node.previous = vehicle, index, trip, previous
        node.next = visits[index + 2].node if index + 1 < size else nobody
        _lay(rules.steps[count], LEG, here, stop)
        _lay(rules.steps[count + 1], WORK, stop, stop)
        rules.steps[first].opens = max(rules.steps[first].opens, rules.stops[stop].release)
        count, previous, here = count + 2, stop, stop
    if size and rules.control[0].closed:
        _lay(rules.steps[count], LEG, here, owner)
        count += 1
    return count


@helper
def _lay(step: Any, kind: int, origin: int, target: int) -> None:
    step.kind, step.origin, step.target = kind, origin, target
    step.opens, step.floor, step.closes = -math.inf, -math.inf, math.inf


@helper
def time_early(machine: Machine, rules: Rules, vehicle: int, count: int) -> float:
    """With the breaks in their best places. Returns the faults of its ties."""
    owner, breaks = rules.owners[vehicle], rules.breaks[vehicle]
    for number in range(len(breaks)):
        breaks[number].place = NO_BREAK
    fault = _walk(machine, rules, vehicle, count, owner.start, True)
    if len(breaks):
        leaves = owner.start
        if owner.latest_start > leaves:
            leaves = min(owner.latest_start, _latest_departure(machine, rules, vehicle, count))
        if _place_breaks(machine, rules, vehicle, count, leaves):
            fault = _walk(machine, rules, vehicle, count, owner.start, False)
    return fault


@helper
def leave_late(machine: Machine, rules: Rules, vehicle: int, count: int) -> None:
    """As the checker does, except that a stop that is tied to others keeps its start."""
    owner, home = rules.owners[vehicle], machine.nodes[machine.bindings[1]]
    if not rules.control[0].reads_time:
        leaves = min(owner.latest_start, _latest_departure(machine, rules, vehicle, count))
        if leaves > owner.start:
            _walk(machine, rules, vehicle, count, leaves, False)
        return
    for number in range(count):
        step = rules.steps[number]
        step.closes = _closes(rules, step, owner.value)
    end, low, high = home.end, 0, math.ceil(min(owner.latest_start, home.end) - owner.start - TIE)
    leaves, is_first = owner.latest_start, True
    while True:
        _walk(machine, rules, vehicle, count, leaves, False)
        is_harmless = home.end <= end + TIE
        for number in range(count):
            is_harmless &= rules.steps[number].start <= rules.steps[number].closes + TIE
        is_harmless &= not _late_for_breaks(rules, vehicle)
        if (is_first and is_harmless) or (not is_first and high - low <= 1):
            return
        if not is_first:
            low, high = ((low + high) // 2, high) if is_harmless else (low, (low + high) // 2)
        leaves, is_first = owner.start + ((low + high) // 2 if high - low > 1 else low), False


@helper
def lateness(machine: Machine, rules: Rules, vehicle: int, count: int) -> float:
    """The faults against deadlines and breaks."""
    home, fault = machine.nodes[machine.bindings[1]], _late_for_breaks(rules, vehicle)
    for number in range(count):
        step = rules.steps[number]
        if step.kind == WORK:
            fault += _fault(rules, step.start - rules.stops[step.target].due)
    for pause in rules.breaks[vehicle]:
        if pause.duration and pause.place == NO_BREAK and home.start <= pause.closes + TIE:
            fault += _fault(rules, home.end - pause.closes)
    return fault + _fault(rules, home.end - rules.owners[vehicle].latest_end)


@helper
def _fault(rules: Rules, late: float) -> float:
    return float(1 + late / rules.control[0].typical_time) if late > TIE else 0.0


@helper
def _late_for_breaks(rules: Rules, vehicle: int) -> float:
    fault = 0.0
    for pause in rules.breaks[vehicle]:
        if pause.place != NO_BREAK:
            fault += _fault(rules, pause.start - pause.closes)
    return fault


@subroutine
def _walk(
    machine: Machine, rules: Rules, vehicle: int, count: int, clock: float, is_new: bool
) -> float:
    """Leaving at this time. Lengths are worked out if `is_new`, or where they read the time."""
    bindings, owner, value = machine.bindings, int(machine.bindings[1]), rules.owners[vehicle].value
    home, fault, depth = machine.nodes[owner], 0.0, 0
    home.start, is_new = clock, is_new or rules.control[0].reads_time > 0
    for number in range(count):
        for pause in rules.breaks[vehicle]:
            if pause.place == number:
                pause.start = max(clock, pause.opens)
                clock = pause.start + pause.duration
        step = rules.steps[number]
        node = machine.nodes[step.origin]
        bindings[0], bindings[2] = step.origin, step.target
        if step.kind == WORK:
            if is_new:
                step.opens = run(machine, EARLIEST)
            clock = _put_off(rules, step.target, value, max(clock, step.opens))
            if rules.link_start[step.target] < rules.link_start[step.target + 1]:
                clock, depth, more = _wait_for_others(machine, rules, step, clock, depth)
                fault, bindings[0], bindings[1] = fault + more, step.origin, owner
            node.start = clock
            if is_new:
                step.length = run(machine, DURATION)
            node.end = clock + step.length
        else:
            clock = max(clock, step.opens)
            if step.kind == LEG and is_new:
                end, node.end, home.delay = node.end, clock, clock - home.start
                step.length, node.end = run(machine, TRAVEL), end
        step.start = clock
        clock += step.length
    home.end = clock
    return fault


@helper
def _put_off(rules: Rules, stop: int, value: int, start: float) -> float:
    if rules.windows.shape[2] > 1:
        limits = rules.windows[stop, min(value, rules.windows.shape[1] - 1)]
        for number in range(1, len(limits), 2):
            start = (
                limits[number + 1] if limits[number] + TIE < start < limits[number + 1] else start
            )
    return start


@helper
def _wait_for_others(
    machine: Machine, rules: Rules, step: Any, clock: float, depth: int
) -> tuple[float, int, float]:
    """The start, its depth, and the faults. It notes what the others are to see in the step."""
    stop, bindings, fault = step.target, machine.bindings, 0.0
    node, owner = machine.nodes[stop], int(bindings[1])
    links = rules.links[rules.link_start[stop] : rules.link_start[stop + 1]]
    for link in links:
        other = machine.nodes[link.other]
        if link.role != AFTER or other.list < 0:
            continue
        fault += link.together and other.list != node.list
        bindings[0], bindings[1] = link.other, len(rules.stops) + rules.owners[other.list].value
        bindings[2], bindings[3] = stop, owner
        if not evaluate(machine, rules.terms[link.term].selected):
            continue
        if other.list != node.list:
            if rules.stops[link.other].depth:
                end = rules.stops[link.other].end + evaluate(machine, rules.terms[link.term].amount)
                step.opens = max(step.opens, end)
                depth = max(depth, rules.stops[link.other].depth * rules.control[0].ranks)
        elif other.index < node.index:
            clock = max(clock, other.end + evaluate(machine, rules.terms[link.term].amount))
        else:
            fault += 1
    clock = step.ready = _put_off(rules, stop, owner - len(rules.stops), max(clock, step.opens))
    step.ready_depth, before = depth + 1, -math.inf
    while clock > before:
        before = clock
        for link in links:
            other, seen = machine.nodes[link.other], rules.stops[link.other]
            if link.role == BESIDE and other.list >= 0 and other.list != node.list and seen.depth:
                step.floor, depth = max(step.floor, seen.ready), max(depth, seen.ready_depth - 1)
                clock = _put_off(
                    rules, link.other, rules.owners[other.list].value, max(clock, seen.ready)
                )
        clock = _put_off(rules, stop, owner - len(rules.stops), clock)
    for link in links:
        fault += link.role == BESIDE and machine.nodes[link.other].list == node.list
    step.depth = depth + 1
    return clock, (depth + 1) * rules.control[0].ranks, fault


@helper
def _closes(rules: Rules, step: Any, value: int) -> float:
    """The latest start to which leaving later may bring it."""
    if step.kind != WORK:
        return math.inf
    if rules.link_start[step.target] < rules.link_start[step.target + 1]:
        return float(step.start)
    return float(
        max(step.start, rules.windows[step.target, min(value, rules.windows.shape[1] - 1), 0])
    )


@subroutine
def _latest_departure(machine: Machine, rules: Rules, vehicle: int, count: int) -> float:
    limit, value, breaks = (
        machine.nodes[machine.bindings[1]].end,
        rules.owners[vehicle].value,
        rules.breaks[vehicle],
    )
    for number in range(count - 1, -1, -1):
        step = rules.steps[number]
        limit = min(limit - step.length, _closes(rules, step, value))
        if step.kind == WORK and rules.windows.shape[2] > 1:
            limits = rules.windows[step.target, min(value, rules.windows.shape[1] - 1)]
            for gap in range(1, len(limits), 2):
                limit = limits[gap] if limits[gap] < limit < limits[gap + 1] - TIE else limit
        limit = max(limit, step.start)
        for other in range(len(breaks) - 1, -1, -1):
            pause = breaks[other]
            if pause.place == number:
                limit = max(pause.start, min(limit - pause.duration, pause.closes))
    return float(limit)


@helper
def _place_breaks(machine: Machine, rules: Rules, vehicle: int, count: int, leaves: float) -> bool:
    """Whether any is taken. For each number taken so far, it keeps the least late and then the
    earliest way to get there; among equals, the one that rests latest."""
    owner, breaks, labels = rules.owners[vehicle], rules.breaks[vehicle], rules.labels
    end, due = machine.nodes[machine.bindings[1]].end, 0
    while due < len(breaks) and (not breaks[due].duration or breaks[due].closes + TIE < leaves):
        due += 1
    if due == len(breaks) or end <= breaks[due].closes + TIE:
        return False
    for taken in range(due, len(labels)):
        labels[taken, 0] = labels[taken, 1] = math.inf
    labels[due, 0], labels[due, 1] = 0.0, owner.start
    for number in range(count):
        step = rules.steps[number]
        for taken in range(due, len(breaks) if number >= owner.steps_over else 0):
            pause, label, following = breaks[taken], labels[taken], labels[taken + 1]
            start = max(label[1], pause.opens) if pause.duration else label[1]
            late = label[0] + (_fault(rules, start - pause.closes) if pause.duration else 0.0)
            clock = start + pause.duration
            if late < following[0] - _HAIR or (
                late <= following[0] + _HAIR and clock <= following[1] + TIE
            ):
                for each in range(2, len(label)):
                    following[each] = label[each]
                following[0], following[1], following[2 + taken] = late, clock, number
        for taken in range(due, len(labels)):
            label = labels[taken]
            start = max(label[1], step.opens, step.floor)
            if step.kind == WORK:
                start = _put_off(rules, step.target, owner.value, start)
                label[0] += _fault(rules, start - rules.stops[step.target].due)
            label[1] = start + step.length
    chosen, least = len(breaks), math.inf
    for taken in range(due, len(labels)):
        late = labels[taken, 0]
        for other in range(taken, len(breaks)):
            late += (
                _fault(rules, labels[taken, 1] - breaks[other].closes)
                if breaks[other].duration
                else 0.0
            )
        if late < least - _HAIR:
            chosen, least = taken, late
    for taken in range(due, chosen):
        breaks[taken].place = int(labels[chosen, 2 + taken]) if breaks[taken].duration else NO_BREAK
    return True
