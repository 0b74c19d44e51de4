"""Putting a stop back: spots are taken in the order of what the fleet knows, and then priced."""

import math

from solver_mcp.engines.annealing.records import Layout as Tables
from solver_mcp.engines.annealing.records import State as Counts
from solver_mcp.engines.jit import below, helper, subroutine, uniform
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.rich_routing.kernel.pricing import mark, release, settle, shift, totals
from solver_mcp.engines.rich_routing.records import AFTER, BEFORE, BESIDE, Rules
from solver_mcp.engines.routing.kernel.recreate import (
    UNTRIED,
    best_in_route,
    candidate,
    insert,
    note_opening,
    surcharge,
    worth_of,
)
from solver_mcp.engines.routing.kernel.routes import close_up
from solver_mcp.engines.routing.records import ABSENT, NOW, PLACES, POOLED, WAYS, Layout, State
from solver_mcp.model.structures import NEVER

_TRIALS, _TRIALS_WHILE_FAULTY = 5, 24
_CURIOUS = 50
"""For one stop in so many, spots are priced that could win only if the rules favoured them."""


@helper
def put_back(
    layout: Layout,
    state: State,
    machine: Machine,
    rules: Rules,
    tables: Tables,
    counts: Counts,
    node: int,
    bold: bool,
) -> None:
    """The fleet's best spot first, which mostly ends it. Then each route's, best first."""
    control, offers = rules.control[0], rules.offers
    energy, _, fault = totals(rules)
    least, chosen, is_faulty = worth_of(state, node, bold), (ABSENT, 0), False
    control.not_before = _random_time(state, rules, node)
    curious = not below(state.control[0], _CURIOUS if len(state.stops) > _CURIOUS else 4)
    count, trials, is_final = _gather(layout, state, machine, rules, node), 0, False
    while True:
        is_greedy = not trials and not curious
        index = _best_offer(
            layout,
            state,
            machine,
            rules,
            tables,
            counts,
            node,
            bold,
            count,
            NEVER if curious else least,
            is_greedy,
        )
        if index < 0 or trials >= (_TRIALS_WHILE_FAULTY if is_faulty or not chosen[1] else _TRIALS):
            is_final, (vehicle, spot) = True, chosen
        else:
            vehicle, spot = offers[index].vehicle, offers[index].spot
        if vehicle == ABSENT:
            state.stops[node].route = state.stops[state.stops[node].partner].route = ABSENT
            settle(state, machine, rules, tables, counts)
            return
        was_empty = state.routes[NOW, vehicle].size == 0
        reload = state.visits[NOW, vehicle, spot // (PLACES * WAYS)].reload
        insert(layout, state, node, vehicle, spot)
        mark(rules, vehicle)
        is_settled = settle(state, machine, rules, tables, counts)
        if not is_final:
            offer, (new_energy, _, new_fault), trials = offers[index], totals(rules), trials + 1
            more = (
                new_energy - energy + control.weight * (new_fault - fault)
                if is_settled
                else math.inf
            )
            cost = offer.cost + offer.extra + more - offer.counted
            if cost < least:
                least, chosen, is_faulty = cost, (vehicle, spot), new_fault > fault + 1e-5
                is_final = not curious and more <= offer.counted + 0.5
            offer.stale, offer.tries = 1, offer.tries + 1
            offer.felt = min(max(0.0, more - offer.counted), offer.tries * control.leg)
        if is_final:
            if was_empty:
                note_opening(state, vehicle)
            return
        visits, place = state.visits[NOW, vehicle], spot // (PLACES * WAYS)
        visits[place].reload, visits[place + 1].reload = reload, 0
        take_out(layout, state, machine, rules, tables, counts, node)


@subroutine
def take_out(
    layout: Layout,
    state: State,
    machine: Machine,
    rules: Rules,
    tables: Tables,
    counts: Counts,
    node: int,
) -> None:
    """With its partner. It does not join the pool's list."""
    vehicle, partner = state.stops[node].route, state.stops[node].partner
    state.stops[node].route = state.stops[partner].route = POOLED
    close_up(layout, state, vehicle, 1)
    mark(rules, vehicle)
    release(machine, rules, tables, counts, node)
    if partner != node:
        release(machine, rules, tables, counts, partner)


@helper
def _gather(layout: Layout, state: State, machine: Machine, rules: Rules, node: int) -> int:
    """An offer for each route, the near ones first. Nothing is known of them yet."""
    control, count = state.control[0], 0
    control.glance += 1
    rules.control[0].near = len(rules.offers)
    for index in range(control.listed + control.nearby + control.used):
        if control.nearby and index == control.listed + control.nearby:
            rules.control[0].near = count
        vehicle = candidate(layout, state, node, index)
        if vehicle != ABSENT and _may_join(machine, rules, node, vehicle):
            offer = rules.offers[count]
            offer.vehicle, offer.stale, offer.tries = vehicle, True, -1
            count += 1
    return count


@helper
def _may_join(machine: Machine, rules: Rules, node: int, vehicle: int) -> bool:
    for number in range(rules.link_start[node], rules.link_start[node + 1]):
        link = rules.links[number]
        other = machine.nodes[link.other].list
        if other >= 0 and (
            other == vehicle if link.role == BESIDE else link.together and other != vehicle
        ):
            return False
    return True


@helper
def _best_offer(
    layout: Layout,
    state: State,
    machine: Machine,
    rules: Rules,
    tables: Tables,
    counts: Counts,
    node: int,
    bold: bool,
    count: int,
    least: float,
    is_greedy: bool,
) -> int:
    """Or -1. Greedy, it looks only for spots that beat those before, and leaves others stale."""
    stop, chosen, bound, lowest, is_good = state.stops[node], -1, least, math.inf, False
    window = stop.earliest, stop.latest
    _narrow(state, machine, rules, node)
    for index in range(count):
        offer = rules.offers[index]
        if index == rules.control[0].near and is_good:
            break
        if offer.tries < 0:
            offer.tries, offer.felt, offer.counted = 0, 0.0, 0.0
            offer.extra, offer.fits = surcharge(layout, state, node, offer.vehicle, bold)
            for each in range(1 + (stop.partner != node)):
                moved, value = stop.partner if each else node, rules.owners[offer.vehicle].value
                if rules.stops[moved].counts and offer.extra < NEVER:
                    offer.counted += shift(rules, tables, counts, moved, value, False)
            offer.extra += offer.counted
        if offer.stale and offer.extra < min(bound, NEVER / 2):
            tried = (offer.cost, offer.spot) if offer.tries else UNTRIED
            limit = int(min(bound - offer.extra, NEVER))
            offer.cost, offer.spot = best_in_route(layout, state, node, offer.vehicle, limit, tried)
            offer.stale = is_greedy and not offer.spot
        if offer.stale or not offer.spot:
            continue
        if offer.cost + offer.extra < min(least, lowest - offer.felt):
            lowest = offer.cost + offer.extra + offer.felt
            chosen, is_good = index, offer.fits and not offer.tries
            bound = lowest if is_greedy else bound
    stop.earliest, stop.latest = window
    return chosen


@helper
def _random_time(state: State, rules: Rules, node: int) -> int:
    """For the first of a crew, half the time. Its own best spot may never suit its partners."""
    stop, mate = state.stops[node], rules.stops[node].mate
    latest = min(
        stop.latest, state.vehicles[below(state.control[0], len(state.vehicles))].latest_end
    )
    if (
        mate == node
        or state.stops[mate].route != POOLED
        or latest >= NEVER
        or below(state.control[0], 2)
    ):
        return 0
    return int(stop.earliest + uniform(state.control[0]) * (latest - stop.earliest))


@helper
def _narrow(state: State, machine: Machine, rules: Rules, node: int) -> None:
    """The stop's window in the fleet, to what the stops that it is tied to leave of it."""
    stop = state.stops[node]
    stop.earliest = max(stop.earliest, rules.control[0].not_before)
    for number in range(
        rules.link_start[node], rules.link_start[node + 1] if state.control[0].timed else 0
    ):
        link = rules.links[number]
        other = machine.nodes[link.other]
        if other.list >= 0 and link.is_sure:
            visit = state.visits[NOW, other.list, other.index + 1]
            if visit.node == link.other:
                stop.earliest = (
                    stop.earliest if link.role == BEFORE else max(stop.earliest, visit.start)
                )
                stop.latest = stop.latest if link.role == AFTER else min(stop.latest, visit.latest)
