"""Group terms, as linear sums."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from ortools.sat.python.cp_model import IntVar, LinearExpr

from solver_mcp.engines.cpsat.canvas import Canvas, Capacity, Sum
from solver_mcp.model import BoundedSums, Clashes, Groups, Openings, SquaredSums

_MAX_CHORDS = 128


class _Group(NamedTuple):
    number: int
    literals: list[IntVar]
    total: LinearExpr
    least: int
    most: int
    values: set[int]


def keep_within(term: BoundedSums, canvas: Canvas) -> None:
    for group in _each_group(term.groups, canvas):
        for excess, _, condition in _excesses(term, group, canvas):
            canvas.cp.add(excess <= 0).only_enforce_if(condition)
        high = int(term.high[group.number])
        if canvas.capacities and len(group.values) == 1 and 0 <= high < group.most:
            canvas.capacities[min(group.values)].append(Capacity(group.total, high))


def charge_excess(term: BoundedSums, canvas: Canvas) -> Sum:
    total = Sum()
    for group in _each_group(term.groups, canvas):
        for excess, largest, condition in _excesses(term, group, canvas):
            cost = canvas.integer(0, largest)
            canvas.cp.add(cost >= excess).only_enforce_if(condition)
            total.add(cost, largest=largest)
    return total


def charge_openings(term: Openings, canvas: Canvas) -> Sum:
    """A value's capacities are only there once it is open, which gives the LP its bound."""
    total = Sum()
    for group in _each_group(term.groups, canvas):
        if group.literals and (cost := int(term.cost[group.number])):
            total.add(is_open := canvas.any_of(group.literals), cost)
            [value] = group.values
            if len(group.literals) == canvas.allowed[:, value].sum():
                for load, limit in canvas.capacities[value]:
                    canvas.cp.add(load <= limit * is_open)
    return total


def keep_apart(term: Clashes, canvas: Canvas) -> None:
    for group in _each_group(term.groups, canvas):
        if (pinned := int(term.pinned[group.number])) > 1:
            canvas.cp.add(group.total <= pinned)
        else:
            canvas.cp.add_at_most_one(group.literals)


def charge_clashes(term: Clashes, canvas: Canvas) -> Sum:
    total = Sum()
    for group in _each_group(term.groups, canvas):
        count, largest = _named_total(group, canvas), group.most * (group.most - 1) // 2
        cost = canvas.integer(0, largest)
        excused = math.comb(term.pinned[group.number], 2)
        for k in range(1, group.most):
            canvas.cp.add(cost >= k * count - k * (k + 1) // 2 - excused)
        total.add(cost, largest=largest)
    return total


def charge_squares(term: SquaredSums, canvas: Canvas) -> Sum:
    """The chords between neighbouring integers define a square, and give the LP a tight bound."""
    total = Sum()
    amounts = term.groups.amount
    entities = len(np.unique(term.groups.entity))
    even_share = int(amounts.mean() * entities / term.groups.count) if entities else 0
    for group in _each_group(term.groups, canvas):
        amount, largest = _named_total(group, canvas), max(group.least**2, group.most**2)
        square = canvas.integer(0, largest)
        chords = range(group.least, group.most)
        if len(chords) > _MAX_CHORDS:
            canvas.cp.add_multiplication_equality(square, [amount, amount])
            chords = range(max(group.least, even_share - 8), min(group.most, even_share + 8))
        for k in chords:
            canvas.cp.add(square >= (2 * k + 1) * amount - k * (k + 1))
        total.add(square, largest=largest)
    return total


def _excesses(
    term: BoundedSums, group: _Group, canvas: Canvas
) -> Iterator[tuple[LinearExpr, int, list[IntVar]]]:
    """For each bound that can be passed: by how much, at most how much, and when that counts."""
    low, high = int(term.low[group.number]), int(term.high[group.number])
    excused_if_empty = not term.standing[group.number] and not low <= 0 <= high
    if excused_if_empty and not group.literals:
        return
    condition = [canvas.any_of(group.literals)] if excused_if_empty else []
    if low > group.least:
        yield low - group.total, low - group.least, condition
    if high < group.most:
        yield group.total - high, group.most - high, condition


def _named_total(group: _Group, canvas: Canvas) -> IntVar:
    variable = canvas.integer(group.least, group.most)
    canvas.cp.add(variable == group.total)
    return variable


def _each_group(groups: Groups, canvas: Canvas) -> Iterator[_Group]:
    entity, value, amount = groups.entity.tolist(), groups.value.tolist(), groups.amount.tolist()
    least, most = (each.tolist() for each in groups.reach)
    for number, members in enumerate(groups.members):
        canvas.keep_time()
        possible = {
            member: literal
            for member in members.tolist()
            if (literal := canvas.on[entity[member]].get(value[member])) is not None
        }
        literals = list(possible.values())
        if groups.label is None:
            total = LinearExpr.weighted_sum(literals, [amount[member] for member in possible])
        else:
            labelled: dict[int, list[IntVar]] = {}
            for member, literal in possible.items():
                labelled.setdefault(int(groups.label[member]), []).append(literal)
            present = [canvas.any_of(each) for each in labelled.values()]
            total = LinearExpr.weighted_sum(present, [amount[0] for _ in present])
        values = {value[member] for member in possible}
        yield _Group(number, literals, total, least[number], most[number], values)
