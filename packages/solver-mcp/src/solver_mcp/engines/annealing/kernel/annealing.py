"""Rounds of moves at one temperature, with weights that follow the broken rules."""

from solver_mcp.engines.annealing.kernel.moves import propose
from solver_mcp.engines.annealing.kernel.scoring import (
    charge_partner,
    commit,
    release_groups,
    shift_groups,
    weigh_groups,
    weigh_tables,
)
from solver_mcp.engines.annealing.records import BLAME, LOAD, Layout, State
from solver_mcp.engines.jit import below, entry, helper

_HEAVIEST = 1e12
_TOLERANCE = 1e-6


@entry
def advance(layout: Layout, state: State, rounds: int) -> None:
    """Each round gives each kind of move its budget of work. Ends early on the focus's target."""
    control = state.control[0]
    for _ in range(rounds):
        _review(layout, state)
        for number in range(len(state.kinds)):
            kind, step = state.kinds[number], 0
            kind.credit += kind.budget
            while kind.credit > 0:
                work = _try_move(layout, state, number, step)
                kind.credit -= 1 if number == LOAD else work
                kind.work += work
                step += 1
        if not control.focus and state.levels[0].best <= state.levels[0].target:
            return


@helper
def _try_move(layout: Layout, state: State, number: int, step: int) -> int:
    control, kind = state.control[0], state.kinds[number]
    count, work = propose(layout, state, number, step)
    if not count:
        return work
    allowance = control.temperature * layout.luck[below(control, len(layout.luck))]
    if number == LOAD:
        allowance = 1e300
    energy, more = weigh_tables(layout, state, count)
    work += more
    # Lower levels' groups seldom pay for a newly broken pair, so that is not worked out.
    relief = control.hard_relief if state.levels[0].change > 0 else control.relief
    if energy - relief > allowance and not control.rebate:
        return work
    accepted = True
    for sign in (1, -1):
        shift_groups(layout, state, count, sign)
        if sign > 0:
            change, more = weigh_groups(state)
            energy, work = energy + change, work + more
            accepted = energy <= allowance
        if accepted:
            break
    release_groups(state, accepted)
    if accepted:
        kind.gain += max(0.0, -energy)
        work += commit(layout, state, count)
        _keep_if_best(state)
    return work


@helper
def _keep_if_best(state: State) -> None:
    for rank in range(3):
        level = state.levels[rank]
        if level.total > level.best + _TOLERANCE:
            return
        if level.total < level.best - _TOLERANCE:
            for each in range(3):
                state.levels[each].best = state.levels[each].total
            for entity in range(len(state.value)):
                state.best[entity] = state.value[entity]
            return


@helper
def _review(layout: Layout, state: State) -> None:
    """Levels above the focus weigh more while they miss their targets, and less while not."""
    control, hard, medium = state.control[0], state.levels[0], state.levels[1]
    sound = hard.total <= hard.target + _TOLERANCE
    control.rounds += 1
    if control.focus == 2:
        missed = medium.total > medium.target + _TOLERANCE
        medium.weight *= control.rise if missed and sound else control.fall
        medium.weight = min(_HEAVIEST, max(medium.least_weight, medium.weight))
    in_tables, control.relief, control.hard_relief = hard.total, 0.0, 0.0
    otherwise = control.fall if sound else control.drift
    for index in range(len(state.groups)):
        group = state.groups[index]
        if group.level:
            group.weight = group.unit * state.levels[group.level].weight
        else:
            in_tables -= group.unit * group.cost
            weight = group.weight * (control.rise if group.cost and not sound else otherwise)
            group.weight = min(_HEAVIEST, max(group.least_weight * hard.least_weight, weight))
            control.hard_relief += group.weight * group.cost
        control.relief += group.weight * (group.cost - group.floor)
    if control.focus:
        hard.weight *= control.rise if in_tables > _TOLERANCE and not sound else otherwise
        hard.weight = min(_HEAVIEST, max(hard.least_weight, hard.weight))
    control.troubled = 0
    if not sound and control.urgency:
        _list_troubled(layout, state)


@helper
def _list_troubled(layout: Layout, state: State) -> None:
    control = state.control[0]
    for entity in range(len(state.value)):
        value = state.value[entity]
        own = layout.pair_class[value]
        troubled = state.costs[0, entity, own] > _TOLERANCE
        if troubled and control.blame:
            for place in range(layout.arc_start[entity], layout.arc_start[entity + 1]):
                arc = layout.arcs[place]
                there = layout.pair_class[state.value[arc.other]]
                if not arc.level and layout.tables[arc.table, own, there]:
                    state.blame[place] += control.blame
                    charge_partner(layout, state, arc, BLAME, own, control.blame)
        for factor in range(layout.member_row.shape[1]):
            cell = layout.member_row[entity, factor] + layout.member_column[value, factor]
            for place in range(layout.member_start[cell], layout.member_start[cell + 1]):
                group = state.groups[layout.members[place].group]
                troubled |= (group.level == 0) & (group.cost > 0)
        state.troubled[control.troubled] = entity
        control.troubled += troubled
