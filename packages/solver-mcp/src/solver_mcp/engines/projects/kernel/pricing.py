"""What a schedule costs. What its times do not change is priced by `annealing`'s kernel."""

from typing import Any

from solver_mcp.engines.annealing.kernel.scoring import (
    commit,
    release_groups,
    shift_groups,
    weigh_groups,
    weigh_tables,
)
from solver_mcp.engines.annealing.records import Layout
from solver_mcp.engines.annealing.records import State as Static
from solver_mcp.engines.jit import helper, subroutine
from solver_mcp.engines.list_annealing.kernel.formulas import run
from solver_mcp.engines.list_annealing.records import COUNT, TOTAL, Machine
from solver_mcp.engines.projects import records
from solver_mcp.engines.projects.kernel.profiles import locate
from solver_mcp.engines.projects.records import (
    EDGE,
    FAR,
    FAR_END,
    FORWARD,
    LINK,
    LOAD,
    NEAR,
    TRIAL,
    State,
)
from solver_mcp.engines.records import Array

TOLERANCE = 1e-7
_SAMPLES = 32


@subroutine
def reassign(layout: Layout, static: Static, task: int, value: int, if_harmless: bool) -> bool:
    """Whether it was done. Harm is a higher hard cost."""
    move, hard, source = static.moves[0], static.levels[0].total, static.value[task]
    for is_undoing in range(2):
        move.entity, move.source = task, static.value[task]
        move.target = source if is_undoing else value
        weigh_tables(layout, static, 1)
        shift_groups(layout, static, 1, 1)
        weigh_groups(static)
        release_groups(static, True)
        commit(layout, static, 1)
        if not if_harmless or static.levels[0].total <= hard + TOLERANCE:
            return not is_undoing
    return False


@helper
def gap_of(state: State, arc: Any, option: Any) -> int:
    if arc.table < 0 or option.is_absent:
        return int(arc.gap)
    other = state.options[state.tasks[arc.other].option]
    return int(
        state.gaps[arc.table + option.value * arc.own_stride + other.value * arc.other_stride]
    )


@subroutine
def _evaluate(machine: Machine, program: int) -> float:
    return run(machine, program)


@subroutine
def _own_costs(
    machine: Machine, terms: Array, control: Any, number: int, option: Any, start: int, end: int
) -> tuple[float, float, float]:
    """By level. A hard fault also says how far it is from being mended."""
    late = max(start - option.latest_start, end - option.latest_end)
    hard = option.faults + (1 + min(late, control.last) / control.typical if late > 0 else 0.0)
    medium = soft = 0.0
    node = machine.nodes[number]
    node.start, node.end = start * control.tick, end * control.tick
    for term in terms:
        if term.kind == records.STOPS:
            cost = _evaluate(machine, term.amount)
            if cost and term.level == 0:
                hard += cost + _evaluate(machine, term.distance)
            medium += term.unit * cost * (term.level == 1)
            soft += term.unit * cost * (term.level == 2)
    return hard, medium, soft


@helper
def _cast(machine: Machine, state: State, role: int, number: int) -> None:
    machine.bindings[role] = number
    machine.bindings[role + 1] = len(state.tasks) + state.options[state.tasks[number].option].value


@helper
def aim(machine: Machine, state: State, number: int) -> None:
    """By ever finer scans: the first start that its own hard rules allow, and its ideal one."""
    control, option = state.control[0], state.options[state.tasks[number].option]
    option.is_aimed, state.tasks[number].priced_option = True, -1
    _cast(machine, state, 0, number)
    for counts in range(2):
        low, high, stride = option.release, control.last, FAR
        best, least = low, (1e300, 0.0, 0.0)
        while stride > 1:
            stride, least = max(1, (high - low) // _SAMPLES), (1e300, 0.0, 0.0)
            for start in range(low, max(low, high) + 1, stride):
                end = start + option.duration
                own = _own_costs(machine, state.terms, control, number, option, start, end)
                costs = own[0], own[1] * counts, own[2] * counts
                if is_better(costs[0] - least[0], costs[1] - least[1], costs[2] - least[2]):
                    best, least = start, costs
            low, high = max(low, best - stride), best + stride
        option.ideal, option.release = best, option.release if counts else best


@helper
def is_better(hard: float, medium: float, soft: float) -> bool:
    """By these changes."""
    change = hard if abs(hard) > TOLERANCE else medium if abs(medium) > TOLERANCE else soft
    return change < -TOLERANCE


@helper
def price(machine: Machine, state: State, static: Static) -> None:
    control, score, ends = state.control[0], state.scores[TRIAL], 0.0
    for rank in range(3):
        score[rank] = static.levels[rank].total * state.levels[rank].static_unit
    for number in range(len(state.tasks)):
        task, start = state.tasks[number], state.times[FORWARD, NEAR, number]
        end = state.times[FORWARD, FAR_END, number]
        if task.is_placed:
            if task.priced_start != start or task.priced_option != task.option:
                task.priced_start, task.priced_option = start, task.option
                _cast(machine, state, 0, number)
                task.hard, task.medium, task.soft = _own_costs(
                    machine, state.terms, control, number, state.options[task.option], start, end
                )
            score[0] += task.hard + (_broken_arcs(state, number) if control.checks_arcs else 0.0)
            score[1] += task.medium
            score[2] += task.soft
            ends += end
    for bank in state.banks:
        if bank.kind != records.HARD:
            score[bank.level] += _bank_cost(state, bank)
    for term in state.terms:
        if term.kind == records.PAIRS:
            score[term.level] += term.unit * _pair_costs(machine, state, term)
        elif term.kind != records.STOPS:
            score[term.level] += term.unit * _group_costs(machine, state, term)
    score[3] = score[2]
    score[2] += control.smoothing * ends


@helper
def _broken_arcs(state: State, number: int) -> float:
    cost = 0.0
    for index in range(state.arc_start[number], state.arc_start[number + 1]):
        arc = state.arcs[index]
        if state.tasks[arc.other].is_placed:
            gap = gap_of(state, arc, state.options[state.tasks[number].option])
            time = state.times[FORWARD, arc.other_point, arc.other] + gap
            lack = time - state.times[FORWARD, arc.own_point, number]
            if lack > 0:
                cost += 1 + lack / state.control[0].typical
    return cost


@helper
def _bank_cost(state: State, bank: Any) -> float:
    """The excess of a SOFT one; or the changeovers of a SEQUENCE that are forbidden or short."""
    segments, cost = state.segments, 0.0
    segment, family, free_from = locate(segments, bank.finger, FORWARD, -FAR), -1, 0
    while segments[segment, LINK] >= 0:
        segment = segments[segment, LINK]
        load, start, end = (
            segments[segment, LOAD],
            -segments[segment, EDGE + 1],
            segments[segment, EDGE],
        )
        if bank.kind == records.SOFT:
            cost += bank.unit * max(0, load - bank.capacity) * (end - start)
        elif load:
            if family >= 0:
                needed = state.changeovers[
                    bank.table + family * bank.families + (load & records.FAMILY)
                ]
                cost += needed < 0 or needed > start - free_from
            family, free_from = load & records.FAMILY, end
    return cost


@helper
def _pair_costs(machine: Machine, state: State, term: Any) -> float:
    total = 0.0
    for index in range(term.first_pair, term.last_pair):
        first, second = state.pairs[index, 0], state.pairs[index, 1]
        if state.tasks[first].is_placed != state.tasks[second].is_placed:
            total += term.alone
        elif state.tasks[first].is_placed:
            _cast(machine, state, 0, first)
            _cast(machine, state, 2, second)
            cost = _evaluate(machine, term.amount)
            if cost:
                total += cost + _evaluate(machine, term.distance)
    return total


@helper
def _group_costs(machine: Machine, state: State, term: Any) -> float:
    """Of the selected tasks: by value, by group, or their latest end."""
    groups, total = state.groups, 0.0
    count = len(machine.nodes) - len(state.tasks) - 1 if term.kind == records.LISTS else 0
    for index in range(count):
        groups[index].count = groups[index].total = 0.0
    for number in range(len(state.tasks)):
        end = machine.nodes[number].end
        if not state.tasks[number].is_placed or (term.kind == records.LATEST and end <= total):
            continue
        _cast(machine, state, 0, number)
        if not _evaluate(machine, term.selected):
            continue
        if term.kind == records.LATEST:
            total = end
            continue
        own = machine.bindings[1] - len(state.tasks) if term.kind == records.LISTS else 0
        while term.kind == records.GROUPS and own < count:
            _cast(machine, state, 2, groups[own].leader)
            if _evaluate(machine, term.same):
                break
            own += 1
        if own == count:
            groups[own].leader, groups[own].count, groups[own].total = number, 0.0, 0.0
            count += 1
        groups[own].count += 1
        groups[own].total += _evaluate(machine, term.summand)
    for index in range(count):
        machine.bindings[1] = len(state.tasks) + index
        machine.registers[COUNT], machine.registers[TOTAL] = (
            groups[index].count,
            groups[index].total,
        )
        total += _evaluate(machine, term.amount)
    return total
