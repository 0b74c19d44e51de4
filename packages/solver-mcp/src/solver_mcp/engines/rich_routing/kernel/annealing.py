"""The rounds of `routing`, with the other rules priced. A fault weighs more while there is one.

Most rounds fail on what the fleet knows alone. A screened round puts its stops back unpriced, and
prices the routes only if it has not failed by then.
"""

import math

from solver_mcp.engines.annealing.records import Layout as Tables
from solver_mcp.engines.annealing.records import State as Counts
from solver_mcp.engines.jit import below, entry, helper
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.rich_routing.kernel.pricing import mark, release, settle, totals
from solver_mcp.engines.rich_routing.kernel.recreate import put_back, take_out
from solver_mcp.engines.rich_routing.records import Rules
from solver_mcp.engines.routing.kernel.annealing import (
    allowance_of,
    change_of,
    conclude,
    disturb,
    keep_best,
)
from solver_mcp.engines.routing.kernel.mix import refit
from solver_mcp.engines.routing.kernel.recreate import prepare, recreate
from solver_mcp.engines.routing.kernel.ruin import pool
from solver_mcp.engines.routing.records import ABSENT, Layout, State
from solver_mcp.model.structures import NEVER

_RISE, _FALL = 1.004, 0.9993
_MISSING = 1e3
"""A required stop that has no place does the harm of so many faults."""


@entry
def advance(
    layout: Layout,
    state: State,
    machine: Machine,
    rules: Rules,
    tables: Tables,
    counts: Counts,
    rounds: int,
) -> int:
    control, own, is_retry = state.control[0], rules.control[0], False
    _recount(rules)
    for _ in range(rounds):
        energy, _, fault = totals(rules)
        seed, is_fresh, was_settled = control.random, control.fresh > 0, not own.dirty
        allowance, sound = allowance_of(state), disturb(layout, state)
        may_screen = own.screens > 0 and was_settled and not (is_fresh or is_retry)
        is_screened, is_retry = may_screen and _is_loose(state, rules), False
        if is_screened:
            if control.pooled:
                recreate(layout, state)
            if not sound or change_of(state) - _most_saved(state, rules) >= allowance:
                conclude(layout, state, False)
                _adapt_weight(rules, fault)
                continue
        for vehicle in range(len(state.vehicles) if is_fresh else 0):
            mark(rules, vehicle)
        if sound:
            for index in range(control.touched):
                mark(rules, state.touched[index])
            for index in range(control.pooled if is_screened else 0):
                release(machine, rules, tables, counts, state.pool[index])
            if not is_screened:
                _recreate_priced(layout, state, machine, rules, tables, counts)
            sound = settle(state, machine, rules, tables, counts) or not was_settled or is_fresh
        new_energy, _, new_fault = totals(rules)
        change = change_of(state) if sound else math.inf
        change += -NEVER if is_fresh else new_energy - energy + own.weight * (new_fault - fault)
        conclude(layout, state, change < allowance)
        own.gains += change < -0.5
        if change >= allowance:
            for index in range(control.pooled):
                if state.stops[state.pool[index]].route == ABSENT:
                    release(machine, rules, tables, counts, state.pool[index])
            for index in range(control.touched):
                mark(rules, state.touched[index])
            settle(state, machine, rules, tables, counts)
            if is_screened:  # the same ruin again, with each insertion priced
                control.random, is_retry = seed, True
        _adapt_weight(rules, totals(rules)[2])
        _keep_if_best(state, rules)
    return rounds


@helper
def _is_loose(state: State, rules: Rules) -> bool:
    """Whether no pooled stop is tied to another, of which the fleet would know nothing."""
    for index in range(state.control[0].pooled):
        node = state.pool[index]
        if rules.stops[node].mate != node or rules.link_start[node] < rules.link_start[node + 1]:
            return False
    return True


@helper
def _most_saved(state: State, rules: Rules) -> float:
    """A guess: all that the other rules cost on the routes that have changed."""
    saved = 0.0
    for index in range(state.control[0].touched):
        owner = rules.owners[state.touched[index]]
        saved += max(0.0, owner.energy) + rules.control[0].weight * owner.fault
    return saved


@helper
def _recreate_priced(
    layout: Layout, state: State, machine: Machine, rules: Rules, tables: Tables, counts: Counts
) -> None:
    control = state.control[0]
    _follow_the_ruin(layout, state, machine, rules, tables, counts)
    settle(state, machine, rules, tables, counts)
    bold = prepare(state)
    if len(rules.links) and below(control, 4):
        _crews_first(state, rules)
    for index in range(control.pooled):
        if not state.stops[state.pool[index]].is_second:
            put_back(layout, state, machine, rules, tables, counts, state.pool[index], bold)
    _drop_the_incomplete(layout, state, machine, rules, tables, counts)
    refit(layout, state)
    for index in range(control.touched if control.mixed else 0):
        mark(rules, state.touched[index])


@helper
def _follow_the_ruin(
    layout: Layout, state: State, machine: Machine, rules: Rules, tables: Tables, counts: Counts
) -> None:
    """Stops that are served together are pooled together: mostly, or always if left out."""
    control, index = state.control[0], 0
    while index < control.pooled:
        node = state.pool[index]
        release(machine, rules, tables, counts, node)
        mate = rules.stops[node].mate
        route = state.stops[mate].route
        if route == ABSENT:
            pool(state, mate)
        elif route >= 0 and not rules.stops[mate].is_locked and below(control, 3):
            take_out(layout, state, machine, rules, tables, counts, mate)
            state.stops[mate].route = state.stops[state.stops[mate].partner].route = route
            pool(state, mate)
        index += 1


@helper
def _drop_the_incomplete(
    layout: Layout, state: State, machine: Machine, rules: Rules, tables: Tables, counts: Counts
) -> None:
    """A stop that is locked cannot be dropped, so its mates count as required."""
    for index in range(state.control[0].pooled):
        node = state.pool[index]
        mate = rules.stops[node].mate if state.stops[node].route == ABSENT else node
        while mate != node:
            route, partner = state.stops[mate].route, state.stops[mate].partner
            if route >= 0 and not rules.stops[mate].is_locked:
                take_out(layout, state, machine, rules, tables, counts, mate)
                if not _is_pooled(state, mate):
                    state.stops[mate].route = state.stops[partner].route = route
                    pool(state, mate)
                state.stops[mate].route = state.stops[partner].route = ABSENT
            mate = rules.stops[mate].mate


@helper
def _crews_first(state: State, rules: Rules) -> None:
    """They are the hardest to fit in."""
    first = 0
    for index in range(state.control[0].pooled):
        node = state.pool[index]
        if rules.stops[node].mate != node:
            for later in range(index, first, -1):
                state.pool[later] = state.pool[later - 1]
            state.pool[first], first = node, first + 1


@helper
def _is_pooled(state: State, node: int) -> bool:
    for index in range(state.control[0].pooled):  # noqa: SIM110 (Numba has no generators)
        if state.pool[index] == node:
            return True
    return False


@helper
def _adapt_weight(rules: Rules, fault: float) -> None:
    own = rules.control[0]
    weight = own.weight * (_RISE if fault else _FALL)
    own.weight = min(own.most_weight, max(own.least_weight, weight))


@helper
def _keep_if_best(state: State, rules: Rules) -> None:
    """Until some routes are feasible, those that do the least harm."""
    control, own, (_, cost, fault) = state.control[0], rules.control[0], totals(rules)
    harm, cost = (
        fault + control.overloaded + _MISSING * (control.missing + own.dirty),
        control.cost + cost,
    )
    if harm < own.best_harm - 1e-6 or (harm <= own.best_harm and cost < own.best_cost - 1e-3):
        own.best_harm, own.best_cost = harm, cost
        keep_best(state)
        for vehicle in range(len(rules.owners) if rules.breaks.shape[1] else 0):
            for number in range(rules.breaks.shape[1]):
                rules.breaks[vehicle, number].best_place = rules.breaks[vehicle, number].place


@helper
def _recount(rules: Rules) -> None:
    """Sums of differences drift."""
    control = rules.control[0]
    control.energy = control.cost = control.fault = 0.0
    for owner in rules.owners:
        control.energy += owner.energy
        control.cost += owner.cost
        control.fault += owner.fault
    for pair in rules.pairs:
        term = rules.terms[pair.term]
        control.fault += pair.amount if term.hard else 0.0
        control.energy += 0.0 if term.hard else term.weight * pair.amount
        control.cost += 0.0 if term.hard else term.unit * pair.amount
