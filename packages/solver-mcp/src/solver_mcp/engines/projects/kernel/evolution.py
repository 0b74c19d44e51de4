"""A population of activity lists. A child competes with the parent that it is more like.

A population of one is simulated annealing.
"""

import math

from solver_mcp.engines.annealing.records import Layout
from solver_mcp.engines.annealing.records import State as Static
from solver_mcp.engines.jit import below, entry, helper, uniform
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.projects.kernel.generation import generate
from solver_mcp.engines.projects.kernel.moves import inherit, mutate
from solver_mcp.engines.projects.kernel.pricing import TOLERANCE, aim, is_better, price, reassign
from solver_mcp.engines.projects.records import (
    AS_GIVEN,
    BACKWARD,
    BEST,
    FORWARD,
    NEAR,
    TRIAL,
    State,
)

_ADAPTATION = 0.02
_REPAIRS = 8
"""Tries for each task at an option that brings a budget nearer."""
_ROAMING = 0.1
"""The share of a child's tasks that take the option on which they end first."""


@entry
def advance(machine: Machine, state: State, layout: Layout, static: Static, rounds: int) -> int:
    """While `loading`, the tasks and their order are given, and take the first member's place."""
    control = state.control[0]
    for _ in range(rounds):
        father = mother = 0
        if not control.loading:
            father, mother = _breed(state)
        _assign(machine, state, layout, static)
        _schedule(state, layout, static)
        price(machine, state, static)
        _select(state, father, mother)
    return rounds


@helper
def _breed(state: State) -> tuple[int, int]:
    control, count = state.control[0], len(state.tasks)
    father = mother = 0
    if not control.founders:
        father, mother = below(control, control.members), below(control, control.members)
    inherit(state, father, mother)
    moves = count if control.founders else int(father == mother)
    while uniform(control) < (0.5 if control.members > 1 else 0.3):
        moves += 1
    for _ in range(moves if control.fixed < count else 0):
        mutate(state, father)
    for _ in range(int(count * _ROAMING) if control.members > 1 and control.has_choices else 0):
        state.tasks[below(control, count)].roams = True
    return father, mother


@helper
def _assign(machine: Machine, state: State, layout: Layout, static: Static) -> None:
    """Has the static terms follow the options, and mends what they then find broken."""
    control, count = state.control[0], len(state.tasks)
    for turn in range(count * (1 + _REPAIRS) if control.has_static else 0):
        number = turn if turn < count else below(control, count)
        task = state.tasks[number]
        choice = task.option
        if turn >= count:
            if static.levels[0].total < TOLERANCE or control.loading == AS_GIVEN:
                break
            choice = task.first_option + below(control, task.last_option - task.first_option)
        value = state.options[choice].value
        if value != static.value[number] and reassign(layout, static, number, value, turn >= count):
            task.option = choice
    for number in range(count if control.waits else 0):
        if not state.options[state.tasks[number].option].is_aimed:
            aim(machine, state, number)


@helper
def _schedule(state: State, layout: Layout, static: Static) -> None:
    """Forward, perhaps backward and forward again; and then towards the ideal starts."""
    control, order, origin = state.control[0], state.order, 0
    passes = 3 if control.loading != AS_GIVEN and uniform(control) < control.justifying else 1
    for turn in range(passes + control.waits):
        side = turn % 2
        if 0 < turn < passes:
            _sort(state, side)
            origin = state.times[BACKWARD, NEAR, order[0]]
        generate(state, layout, static, side, origin, turn == passes)
        if turn < passes - 1 or control.waits:
            for rank in range(len(order) // 2):
                order[rank], order[-1 - rank] = order[-1 - rank], order[rank]
    if not control.has_max_gaps:  # their tasks are best kept together
        _sort(state, FORWARD)


@helper
def _sort(state: State, side: int) -> None:
    """By insertion, as the order is nearly right, and ties must keep theirs."""
    order, starts = state.order, state.times[side, NEAR]
    fixed = state.control[0].fixed
    low, high = (fixed, len(order)) if side == FORWARD else (0, len(order) - fixed)
    for rank in range(low + 1, high):
        number = order[rank]
        while rank > low and starts[order[rank - 1]] > starts[number]:
            order[rank], rank = order[rank - 1], rank - 1
        order[rank] = number


@helper
def _select(state: State, father: int, mother: int) -> None:
    control, scores, lean = state.control[0], state.scores, 0
    for number in range(len(state.tasks)):
        gene, task = state.genes[TRIAL, number], state.tasks[number]
        gene.option, gene.wish, gene.overloads = task.option, task.wish, task.overloads
        gene.order = state.order[number]
        gene.start = state.times[FORWARD, NEAR, number]
        lean += abs(gene.start - state.genes[father, number].start)
        lean -= abs(gene.start - state.genes[mother, number].start)
    rival = mother if lean > 0 else father
    if control.loading:
        control.loading = 0
    elif control.founders:
        rival = control.members
        control.members, control.founders = control.members + 1, control.founders - 1
    elif not _is_accepted(state, rival):
        rival = TRIAL
    trial, best = scores[TRIAL], scores[BEST]
    is_best = is_better(trial[0] - best[0], trial[1] - best[1], trial[3] - best[3])
    control.improvements += is_best
    for row in (rival, BEST if is_best else TRIAL):
        if row != TRIAL:
            for number in range(len(state.tasks)):
                state.genes[row, number] = state.genes[TRIAL, number]
            for level in range(4):
                scores[row, level] = trial[level]


@helper
def _is_accepted(state: State, rival: int) -> bool:
    """The first level that differs decides. Its temperature follows its share of acceptance."""
    control = state.control[0]
    for rank in range(3):
        level, change = state.levels[rank], state.scores[TRIAL, rank] - state.scores[rival, rank]
        if change < -TOLERANCE:
            return True
        if change > TOLERANCE:
            if not level.acceptance or (not rank and state.scores[rival, 0] < TOLERANCE):
                return False
            level.temperature = level.temperature or change / 100
            is_lucky = change < -level.temperature * math.log(uniform(control))
            level.temperature *= (
                1 + _ADAPTATION * (level.acceptance - is_lucky) / math.sqrt(level.acceptance) / 4
            )
            return bool(is_lucky)
    return True
