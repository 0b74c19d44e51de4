"""Weighing the lists as they now are against those kept, and keeping them or going back."""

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
from solver_mcp.engines.jit import below, helper
from solver_mcp.engines.list_annealing.kernel.pricing import price
from solver_mcp.engines.list_annealing.kernel.timing import time_lists
from solver_mcp.engines.list_annealing.records import Machine, State

TOLERANCE = 1e-7
_PLAUSIBLE_GAIN = 3
"""In typical changes. A move that needs more to pay for its assignment is seldom timed at all."""


@helper
def try_lists(
    machine: Machine, state: State, layout: Layout, static: Static, allowance: float
) -> tuple[bool, float]:
    """Whether they were kept; and the change in energy, or 0 if a hard rule had a part in it."""
    control, count = state.control[0], _note_reassignments(state, layout, static)
    accepted, energy, is_hard = False, 0.0, True
    if count >= 0:
        energy = weigh_tables(layout, static, count)[0]
        shift_groups(layout, static, count, 1)
        energy += weigh_groups(static)[0]
        is_hopeless = control.sound and energy > allowance + _PLAUSIBLE_GAIN * control.typical
        if not is_hopeless or not below(control, 10):
            if control.coupled:
                control.active = len(state.lists)
                for number in range(control.active):
                    state.active[number] = number
            if time_lists(machine, state, not control.sound):
                price(machine, state)
                change, is_hard = _weigh_terms(state, static)
                energy += change
                accepted = energy <= allowance
        if not accepted:
            shift_groups(layout, static, count, -1)
        release_groups(static, accepted)
    if accepted:
        commit(layout, static, count)
    _settle(machine, state, accepted)
    return accepted, 0.0 if is_hard else energy


@helper
def _note_reassignments(state: State, layout: Layout, static: Static) -> int:
    """How many there are, or -1 if one is not allowed."""
    count = 0
    for slot in range(state.control[0].active):
        number = state.active[slot]
        for index in range(state.lists[number].length):
            stop = state.stops[number, index]
            if static.value[stop] != number:
                if not static.allowed[stop, number]:
                    return -1
                move = static.moves[count]
                move.entity, move.source, move.target = stop, static.value[stop], number
                move.leaves, move.enters = layout.pair_class[move.source], layout.pair_class[number]
                count += 1
    return count


@helper
def _weigh_terms(state: State, static: Static) -> tuple[float, bool]:
    """Also notes how much each level moves."""
    energy, hard, medium, soft = 0.0, abs(static.levels[0].change), 0.0, 0.0
    for index in range(len(state.terms)):
        term = state.terms[index]
        change = term.trial_felt - term.felt
        energy += term.weight * change
        hard += abs(change) * (term.level == 0)
        medium += term.unit * change * (term.level == 1)
        soft += term.unit * change * (term.level == 2)
    for rank in (1, 2):
        level, change = state.levels[rank], static.levels[rank].change
        for index in range(static.control[0].touched):
            group = static.groups[static.touched[index]]
            change += group.unit * (group.trial_cost - group.cost) * (group.level == rank)
            hard += abs(group.trial_cost - group.cost) * (group.level == 0)
        moved = abs(change * level.static_unit + (medium if rank == 1 else soft))
        level.moved += moved
        level.moves += moved > TOLERANCE
    return energy, hard > TOLERANCE


@helper
def _settle(machine: Machine, state: State, accepted: bool) -> None:
    control = state.control[0]
    stops, to_stops = (
        (state.stops, state.kept_stops) if accepted else (state.kept_stops, state.stops)
    )
    nodes, to_nodes = (
        (machine.nodes, state.kept_nodes) if accepted else (state.kept_nodes, machine.nodes)
    )
    shares, to_shares = (
        (state.shares, state.kept_shares) if accepted else (state.kept_shares, state.shares)
    )
    for slot in range(control.active):
        number = state.active[slot]
        own, owner = state.lists[number], len(state.best) + number
        own.length = own.kept_length = own.length if accepted else own.kept_length
        for index in range(own.length):
            to_stops[number, index] = stop = stops[number, index]
            to_nodes[stop] = nodes[stop]
        to_nodes[owner] = nodes[owner]
        for index in range(len(state.terms)):
            to_shares[number, index] = shares[number, index]
    for index in range(control.touched):
        pair = state.pairs[state.touched[index]]
        pair.touched = 0
        if accepted:
            _keep_trial(pair)
    control.touched = 0
    for index in range(len(state.terms) if accepted else 0):
        _keep_trial(state.terms[index])


@helper
def _keep_trial(priced: Any) -> None:
    priced.cost, priced.felt = priced.trial_cost, priced.trial_felt
