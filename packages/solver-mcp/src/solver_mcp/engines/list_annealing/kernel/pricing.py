"""What each term costs with the active lists as they now are."""

import math
from typing import Any

from solver_mcp.engines.jit import helper
from solver_mcp.engines.list_annealing import records
from solver_mcp.engines.list_annealing.kernel.formulas import run
from solver_mcp.engines.list_annealing.records import Machine, State

_TIE = 1e-7


@helper
def price(machine: Machine, state: State) -> None:
    """Sets each term's trial cost."""
    control = state.control[0]
    for index in range(len(state.terms)):
        term = state.terms[index]
        term.trial_cost, term.trial_felt = term.cost, term.felt
        for slot in range(control.active if term.kind != records.PAIRS else 0):
            number = state.active[slot]
            if number < len(state.lists) - 1:
                share, kept = state.shares[number, index], state.kept_shares[number, index]
                _price_list(machine, state, term, number, share)
                term.trial_cost += share.cost - kept.cost
                term.trial_felt += share.felt - kept.felt
        if term.kind == records.LATEST_STOP or term.kind == records.LATEST_LIST:
            _take_latest(state, index)
    for slot in range(control.active if len(state.pairs_of) else 0):
        number = state.active[slot]
        for index in range(state.lists[number].length):
            stop = state.stops[number, index]
            for place in range(state.pair_start[stop], state.pair_start[stop + 1]):
                _price_pair(machine, state, state.pairs_of[place])


@helper
def _price_list(machine: Machine, state: State, term: Any, number: int, share: Any) -> None:
    cost, distance = share.cost, 0.0
    machine.bindings[1] = len(state.best) + number
    if term.kind <= records.LEGS:
        cost, distance = _sum_along(machine, state, term, number)
    elif term.kind == records.LATEST_LIST:
        cost = max(0.0, machine.nodes[machine.bindings[1]].end) * run(machine, term.selected)
    elif term.kind != records.WAITS:
        cost = _over_selected(machine, state, term, number)
    share.cost, share.felt = cost, cost + distance


@helper
def _sum_along(machine: Machine, state: State, term: Any, number: int) -> tuple[float, float]:
    bindings, length, cost, distance = machine.bindings, state.lists[number].length, 0.0, 0.0
    is_leg = term.kind == records.LEGS
    bindings[2] = bindings[1]
    for index in range(length + (is_leg and length > 0 and state.control[0].closed > 0)):
        stop = state.stops[number, index] if index < length else bindings[1]
        bindings[0], bindings[2] = bindings[2] if is_leg else stop, stop
        amount = run(machine, term.amount)
        cost += amount
        if amount and not term.level:
            distance += run(machine, term.distance)
    return cost, distance


@helper
def _over_selected(machine: Machine, state: State, term: Any, number: int) -> float:
    count, total, latest = 0, 0.0, 0.0
    for index in range(state.lists[number].length):
        machine.bindings[0] = stop = state.stops[number, index]
        if run(machine, term.selected):
            count, latest = count + 1, max(latest, machine.nodes[stop].end)
            total += run(machine, term.summand)
    if term.kind == records.LATEST_STOP:
        return latest
    if term.kind == records.LISTS:
        machine.registers[records.COUNT], machine.registers[records.TOTAL] = count, total
        cost = run(machine, term.amount)
        return cost if abs(cost) > _TIE else 0.0
    if not count:
        return 0.0
    low, high = run(machine, term.low), run(machine, term.high)
    cost = _excess(total, low, high)
    for index in range(state.lists[number].length):
        machine.bindings[0] = state.stops[number, index]
        if run(machine, term.selected):
            total += run(machine, term.amount)
            cost += _excess(total, low, high)
    return cost


@helper
def _excess(load: float, low: float, high: float) -> float:
    excess = max(0.0, low - load) + max(0.0, load - high)
    return excess if excess > _TIE else 0.0


@helper
def _take_latest(state: State, index: int) -> None:
    """It also feels the other lists' ends, or most moves would seem to change nothing."""
    term, latest, squares, values = state.terms[index], 0.0, 0.0, len(state.lists) - 1
    for number in range(values):
        end = state.shares[number, index].cost
        latest, squares = max(latest, end), squares + end * end
    term.trial_cost = latest
    term.trial_felt = latest + state.control[0].smoothing * math.sqrt(squares / values)


@helper
def _price_pair(machine: Machine, state: State, number: int) -> None:
    pair, control, bindings = state.pairs[number], state.control[0], machine.bindings
    if pair.touched:
        return
    pair.touched, state.touched[control.touched] = 1, number
    control.touched += 1
    term, one, other = state.terms[pair.term], machine.nodes[pair.first], machine.nodes[pair.second]
    cost = distance = 0.0
    if term.kind == records.WAITS or max(one.list, other.list) == len(state.lists) - 1:
        cost = term.alone * (one.list != other.list)
    else:
        bindings[0], bindings[1] = pair.first, len(state.best) + one.list
        bindings[2], bindings[3] = pair.second, len(state.best) + other.list
        cost = run(machine, term.amount)
        if cost and not term.level:
            distance = run(machine, term.distance)
    pair.trial_cost, pair.trial_felt = cost, cost + distance
    term.trial_cost += pair.trial_cost - pair.cost
    term.trial_felt += pair.trial_felt - pair.felt
