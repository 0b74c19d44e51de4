"""Rounds of moves. The temperature follows how many go uphill; weights follow the broken rules."""

from solver_mcp.engines.annealing.records import Layout
from solver_mcp.engines.annealing.records import State as Static
from solver_mcp.engines.jit import below, entry, helper
from solver_mcp.engines.list_annealing.kernel.moves import link, make_move
from solver_mcp.engines.list_annealing.kernel.trying import TOLERANCE, try_lists
from solver_mcp.engines.list_annealing.records import LATEST_LIST, LATEST_STOP, Machine, State

MOVES_IN_A_ROUND = 100

_COOLING = 0.005
_RISE, _FALL = 1.01, 0.995
_LIGHTEST, _AFRESH = 0.5, 2.0
"""What a hard fault weighs at least, and after it has grown too heavy, in temperatures."""
_HEAVIEST = 1e4
"""In typical changes."""


@entry
def advance(machine: Machine, state: State, layout: Layout, static: Static, rounds: int) -> int:
    """While `loading`, it only takes the lists as they have been written."""
    control = state.control[0]
    for _ in range(rounds):
        for _ in range(1 if control.loading else MOVES_IN_A_ROUND):
            allowance = control.temperature * layout.luck[below(control, len(layout.luck))]
            if control.loading:
                allowance = 1e300
                link(machine, state)
            elif not make_move(machine, state, static):
                continue
            accepted, energy = try_lists(machine, state, layout, static, allowance)
            if energy > TOLERANCE and not control.loading:
                control.typical += 0.001 * (min(energy, 100 * control.typical) - control.typical)
                control.temperature *= 1 + _COOLING * (control.acceptance - accepted)
            if accepted:
                _keep_if_best(state, machine, static)
        _recount(state)
        _reweigh(state, static)
    return rounds


@helper
def _keep_if_best(state: State, machine: Machine, static: Static) -> None:
    levels = state.levels
    for rank in range(3):
        levels[rank].total = static.levels[rank].total * levels[rank].static_unit
    for index in range(len(state.terms)):
        term = state.terms[index]
        levels[term.level].total += term.unit * term.cost
    state.control[0].sound = levels[0].total <= TOLERANCE
    for rank in range(3):
        margin = TOLERANCE + 1e-11 * abs(levels[rank].total)
        if levels[rank].total > levels[rank].best + margin:
            return
        if levels[rank].total < levels[rank].best - margin:
            for each in range(3):
                levels[each].best = levels[each].total
            for entity in range(len(state.best)):
                node = machine.nodes[entity]
                state.best[entity] = node.list + node.index * len(state.lists)
            state.control[0].improvements += 1
            return


@helper
def _recount(state: State) -> None:
    """Sums of differences drift."""
    for index in range(len(state.terms)):
        term = state.terms[index]
        if term.kind != LATEST_STOP and term.kind != LATEST_LIST:
            term.cost = term.felt = 0.0
            for number in range(len(state.lists) - 1):
                term.cost += state.shares[number, index].cost
                term.felt += state.shares[number, index].felt
    for index in range(len(state.pairs)):
        pair = state.pairs[index]
        state.terms[pair.term].cost += pair.cost
        state.terms[pair.term].felt += pair.felt


@helper
def _reweigh(state: State, static: Static) -> None:
    in_tables = static.levels[0].total
    for rank in (1, 2):
        static.levels[rank].weight = state.levels[rank].weight * state.levels[rank].static_unit
    for index in range(len(static.groups)):
        group = static.groups[index]
        if group.level:
            group.weight = group.unit * static.levels[group.level].weight
        else:
            in_tables -= group.unit * group.cost
            group.weight = _adapted(state, group.weight, group.least_weight, group.cost)
    static.levels[0].weight = _adapted(state, static.levels[0].weight, 1.0, in_tables)
    for index in range(len(state.terms)):
        term = state.terms[index]
        if term.level:
            term.weight = term.unit * state.levels[term.level].weight
        else:
            term.weight = _adapted(state, term.weight, 1 / term.step, term.cost)


@helper
def _adapted(state: State, weight: float, scale: float, cost: float) -> float:
    """A weight that has grown without mending its rule starts again, which shakes the lists."""
    control = state.control[0]
    if cost > TOLERANCE:
        weight *= 1 + (_RISE - 1) * min(1.0, MOVES_IN_A_ROUND / len(state.best))
    elif control.sound:
        weight *= _FALL
    if weight > _HEAVIEST * control.typical * scale:
        return float(_AFRESH * control.temperature * scale)
    return float(max(weight, _LIGHTEST * control.temperature * scale))
