"""What the other rules cost. Only the routes that are dirty are timed and priced again."""

from typing import Any

from solver_mcp.engines.annealing.kernel.scoring import (
    commit,
    release_groups,
    shift_groups,
    weigh_groups,
    weigh_tables,
)
from solver_mcp.engines.annealing.records import Layout as Tables
from solver_mcp.engines.annealing.records import State as Counts
from solver_mcp.engines.jit import helper, subroutine
from solver_mcp.engines.list_annealing.kernel.formulas import run
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.rich_routing import records
from solver_mcp.engines.rich_routing.kernel.timing import (
    TIE,
    evaluate,
    lateness,
    lay_steps,
    leave_late,
    time_early,
)
from solver_mcp.engines.rich_routing.records import AFTER, LEG, WORK, Rules
from solver_mcp.engines.routing.records import NOW, State

_WALKS_PER_VEHICLE = 6
"""Routes that need more to agree on their times are taken to wait for each other in a cycle."""
_SMOOTHING = 0.3


@helper
def mark(rules: Rules, vehicle: int) -> None:
    control = rules.control[0]
    if not rules.owners[vehicle].dirty:
        rules.owners[vehicle].dirty = 1
        rules.queue[(control.head + control.dirty) % len(rules.queue)] = vehicle
        control.dirty += 1


@subroutine
def settle(state: State, machine: Machine, rules: Rules, tables: Tables, counts: Counts) -> bool:
    """False where it gives up, with routes still dirty."""
    control = rules.control[0]
    for _ in range(
        control.dirty + _WALKS_PER_VEHICLE * min(len(rules.owners), 2 + len(rules.links))
    ):
        if not control.dirty:
            break
        vehicle = rules.queue[control.head]
        control.head, control.dirty = (control.head + 1) % len(rules.queue), control.dirty - 1
        rules.owners[vehicle].dirty = 0
        _price_route(state, machine, rules, vehicle)
        for place in range(
            1, state.routes[NOW, vehicle].size + 1 if control.counts or len(rules.pairs) else 0
        ):
            stop = state.visits[NOW, vehicle, place].node
            if rules.stops[stop].counts and counts.value[stop] != rules.owners[vehicle].value:
                shift(rules, tables, counts, stop, rules.owners[vehicle].value, True)
            for number in range(rules.pair_start[stop], rules.pair_start[stop + 1]):
                _price_pair(machine, rules, rules.pairs_of[number])
    return not control.dirty


@subroutine
def release(machine: Machine, rules: Rules, tables: Tables, counts: Counts, stop: int) -> None:
    """The stop has left its route."""
    machine.nodes[stop].list, rules.stops[stop].depth = -1, 0
    if rules.stops[stop].counts and counts.value[stop] != len(rules.owners):
        shift(rules, tables, counts, stop, len(rules.owners), True)
    for number in range(rules.pair_start[stop], rules.pair_start[stop + 1]):
        _price_pair(machine, rules, rules.pairs_of[number])
    _tell_the_tied(machine, rules, stop, -1)


@helper
def totals(rules: Rules) -> tuple[float, float, float]:
    """The energy, the cost and the fault."""
    control = rules.control[0]
    energy, cost = control.energy + control.counted_cost, control.cost + control.counted_cost
    for index in range(len(rules.terms)):
        term = rules.terms[index]
        if term.kind == records.LATEST_STOP or term.kind == records.LATEST_LIST:
            latest = beyond = 0.0
            for vehicle in range(len(rules.owners)):
                latest = max(latest, rules.ends[vehicle, index])
                beyond += max(0.0, rules.ends[vehicle, index] - term.goal)
            energy, cost = (
                energy + term.weight * (latest + _SMOOTHING * beyond),
                cost + term.unit * latest,
            )
    fault = control.fault + control.counted_fault
    return energy, cost, fault if fault > 1e-5 else 0.0


@subroutine
def shift(
    rules: Rules, tables: Tables, counts: Counts, stop: int, value: int, for_good: bool
) -> float:
    """What giving the stop this value does to the energy, by the rules that read no order."""
    control, move, levels = rules.control[0], counts.moves[0], counts.levels
    move.entity, move.source, move.target = stop, counts.value[stop], value
    move.leaves, move.enters = tables.pair_class[move.source], tables.pair_class[value]
    weigh_tables(tables, counts, 1)
    shift_groups(tables, counts, 1, 1)
    weigh_groups(counts)
    fault, cost = (
        levels[0].change,
        control.medium * levels[1].change + control.soft * levels[2].change,
    )
    for index in range(counts.control[0].touched):
        group = counts.groups[counts.touched[index]]
        if group.level:
            cost += (
                (group.trial_cost - group.cost)
                * group.unit
                * (control.medium if group.level == 1 else control.soft)
            )
        else:
            fault += (group.trial_cost - group.cost) * group.least_weight
    if not for_good:
        shift_groups(tables, counts, 1, -1)
    release_groups(counts, for_good)
    if for_good:
        commit(tables, counts, 1)
        control.counted_cost += cost
        control.counted_fault = control.counted_fault + fault if levels[0].total > TIE else 0.0
    return float(cost + control.weight * fault)


@helper
def _price_route(state: State, machine: Machine, rules: Rules, vehicle: int) -> None:
    control, owner = rules.control[0], rules.owners[vehicle]
    count, fault = lay_steps(state, machine, rules, vehicle), 0.0
    if control.timed:
        fault = time_early(machine, rules, vehicle, count)
        for number in range(count if len(rules.links) else 0):
            _publish(machine, rules, rules.steps[number], vehicle)
        if count and owner.latest_start > owner.start:
            leave_late(machine, rules, vehicle, count)
        fault += lateness(machine, rules, vehicle, count) if count else 0.0
    energy = cost = -float(control.recounts_fines * state.routes[NOW, vehicle].fines)
    for index in range(len(rules.terms)):
        term, amount = rules.terms[index], 0.0
        if term.kind <= records.LEGS:
            amount = _sum_along(machine, rules, index, count)
        elif term.kind == records.LATEST_LIST:
            rules.ends[vehicle, index] = machine.nodes[machine.bindings[1]].end * evaluate(
                machine, term.selected
            )
        elif term.kind == records.LATEST_STOP:
            rules.ends[vehicle, index] = _over_stops(machine, rules, term, 0, count)
        elif term.kind < records.PAIRS:
            first = 0
            for number in range(count + 1):
                if number == count or (
                    term.kind != records.LISTS and rules.steps[number].kind == records.RELOAD
                ):
                    amount, first = (
                        amount + _over_stops(machine, rules, term, first, number),
                        number,
                    )
        if term.hard:
            fault += term.weight * amount + (term.kind > records.LEGS and amount > 0)
        else:
            energy, cost = energy + term.weight * amount, cost + term.unit * amount
    control.energy += energy - owner.energy
    control.cost += cost - owner.cost
    control.fault += fault - owner.fault
    owner.energy, owner.cost, owner.fault = energy, cost, fault


@helper
def _publish(machine: Machine, rules: Rules, step: Any, vehicle: int) -> None:
    stop = step.target
    if step.kind == WORK and rules.link_start[stop] < rules.link_start[stop + 1]:
        seen, end = rules.stops[stop], step.start + step.length
        is_news = (
            seen.depth != step.depth
            or seen.ready_depth != step.ready_depth
            or seen.route != vehicle
        )
        if is_news or abs(seen.ready - step.ready) > TIE or abs(seen.end - end) > TIE:
            _tell_the_tied(
                machine, rules, stop, vehicle if seen.route == vehicle and seen.depth else -1
            )
            seen.depth, seen.ready_depth, seen.ready, seen.end = (
                step.depth,
                step.ready_depth,
                step.ready,
                end,
            )
            seen.route = vehicle


@helper
def _tell_the_tied(machine: Machine, rules: Rules, stop: int, vehicle: int) -> None:
    """Those that do not wait for it need to know only if it has changed its route."""
    for number in range(rules.link_start[stop], rules.link_start[stop + 1]):
        link = rules.links[number]
        other = machine.nodes[link.other].list
        if other >= 0 and other != machine.nodes[stop].list and (link.role != AFTER or vehicle < 0):
            mark(rules, other)


@helper
def _sum_along(machine: Machine, rules: Rules, index: int, count: int) -> float:
    """For a hard term, with how far each amount is from 0."""
    term, bindings, total = rules.terms[index], machine.bindings, 0.0
    kind, home = LEG if term.kind == records.LEGS else WORK, machine.nodes[bindings[1]]
    for number in range(count):
        step = rules.steps[number]
        if step.kind != kind or (kind == WORK and not rules.applies[index, step.target]):
            continue
        bindings[0], bindings[2], origin = step.origin, step.target, machine.nodes[step.origin]
        end = origin.end
        if kind == LEG:
            home.delay, home.lead = step.start - home.start, home.end - step.start - step.length
            origin.end = end if step.origin == bindings[1] else step.start
        amount = run(machine, term.amount)
        if term.hard and amount > TIE:
            amount = 1 + evaluate(machine, term.distance)
        origin.end, total = end, total + amount
        if term.kind == records.WHOLE:
            return total * (1 if term.hard else _count_selected(rules, index, count))
    return total


@helper
def _count_selected(rules: Rules, index: int, count: int) -> int:
    found = 0
    for number in range(count):
        found += (
            rules.steps[number].kind == WORK and rules.applies[index, rules.steps[number].target]
        )
    return found


@subroutine
def _over_stops(machine: Machine, rules: Rules, term: Any, first: int, last: int) -> float:
    """Of these steps."""
    count, total, latest, cost = 0, 0.0, 0.0, 0.0
    for number in range(first, last):
        machine.bindings[0] = rules.steps[number].target
        if rules.steps[number].kind == WORK and run(machine, term.selected):
            count, latest = count + 1, max(latest, machine.nodes[machine.bindings[0]].end)
            total += run(machine, term.summand)
    if term.kind == records.LATEST_STOP:
        return latest
    if term.kind != records.LOADS:
        machine.registers[0], machine.registers[1] = count, total
        cost = evaluate(machine, term.amount)
        return cost if abs(cost) > TIE else 0.0
    low, high = evaluate(machine, term.low), evaluate(machine, term.high)
    for number in range(first - 1, last if count else -1):
        if number >= first:
            machine.bindings[0] = rules.steps[number].target
            if rules.steps[number].kind != WORK or not evaluate(machine, term.selected):
                continue
            total += evaluate(machine, term.amount)
        excess = max(0.0, low - total) + max(0.0, total - high)
        cost += excess if excess > TIE else 0.0
    return cost


@subroutine
def _price_pair(machine: Machine, rules: Rules, number: int) -> None:
    pair, control, bindings = rules.pairs[number], rules.control[0], machine.bindings
    term, one, other = (
        rules.terms[pair.term],
        machine.nodes[pair.first].list,
        machine.nodes[pair.second].list,
    )
    amount = term.alone * ((one < 0) != (other < 0))
    if one >= 0 and other >= 0:
        bindings[0], bindings[1] = pair.first, len(rules.stops) + rules.owners[one].value
        bindings[2], bindings[3] = pair.second, len(rules.stops) + rules.owners[other].value
        amount = evaluate(machine, term.amount)
        if term.hard and amount > TIE:
            amount = 1 + evaluate(machine, term.distance)
    change, pair.amount = amount - pair.amount, amount
    control.fault += change if term.hard else 0.0
    control.energy += 0.0 if term.hard else term.weight * change
    control.cost += 0.0 if term.hard else term.unit * change
