"""Group terms, as linear sums."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from ortools.sat.python.cp_model import IntVar, LinearExpr

from solver_mcp.engines.cpsat.variables import Capacity, Sum, Variables
from solver_mcp.model import BoundedSums, Clashes, Groups, Openings, SquaredSums

_MAX_CHORDS = 128


class _Group(NamedTuple):
    number: int
    literals: list[IntVar]
    total: LinearExpr
    least: int
    most: int
    values: set[int]


def keep_within(term: BoundedSums, variables: Variables) -> None:
    for group in _each_group(term.groups, variables):
        for excess, _, condition in _excesses(term, group, variables):
            variables.cp.add(excess <= 0).only_enforce_if(condition)
        high = int(term.high[group.number])
        if variables.capacities and len(group.values) == 1 and 0 <= high < group.most:
            variables.capacities[min(group.values)].append(Capacity(group.total, high))


def cost_of_excess(term: BoundedSums, variables: Variables) -> Sum:
    total = Sum()
    for group in _each_group(term.groups, variables):
        for excess, largest, condition in _excesses(term, group, variables):
            cost = variables.integer(0, largest)
            variables.cp.add(cost >= excess).only_enforce_if(condition)
            total.add(cost, largest=largest)
    return total


def cost_of_openings(term: Openings, variables: Variables) -> Sum:
    """A value's capacities are only there once it is open, which gives the LP its bound."""
    total = Sum()
    for group in _each_group(term.groups, variables):
        if group.literals and (cost := int(term.cost[group.number])):
            total.add(is_open := variables.any_of(group.literals), cost)
            [value] = group.values
            if len(group.literals) == variables.allowed[:, value].sum():
                for load, limit in variables.capacities[value]:
                    variables.cp.add(load <= limit * is_open)
    return total


def keep_apart(term: Clashes, variables: Variables) -> None:
    for group in _each_group(term.groups, variables):
        if (pinned := int(term.pinned[group.number])) > 1:
            variables.cp.add(group.total <= pinned)
        else:
            variables.cp.add_at_most_one(group.literals)


def cost_of_clashes(term: Clashes, variables: Variables) -> Sum:
    total = Sum()
    for group in _each_group(term.groups, variables):
        count, largest = _named_total(group, variables), group.most * (group.most - 1) // 2
        cost = variables.integer(0, largest)
        excused = math.comb(term.pinned[group.number], 2)
        for k in range(1, group.most):
            variables.cp.add(cost >= k * count - k * (k + 1) // 2 - excused)
        total.add(cost, largest=largest)
    return total


def cost_of_squares(term: SquaredSums, variables: Variables) -> Sum:
    """The chords between neighbouring integers define a square, and give the LP a tight bound."""
    total = Sum()
    amounts = term.groups.amount
    entities = len(np.unique(term.groups.entity))
    even_share = int(amounts.mean() * entities / term.groups.count) if entities else 0
    for group in _each_group(term.groups, variables):
        amount, largest = _named_total(group, variables), max(group.least**2, group.most**2)
        square = variables.integer(0, largest)
        chords = range(group.least, group.most)
        if len(chords) > _MAX_CHORDS:
            variables.cp.add_multiplication_equality(square, [amount, amount])
            chords = range(max(group.least, even_share - 8), min(group.most, even_share + 8))
        for k in chords:
            variables.cp.add(square >= (2 * k + 1) * amount - k * (k + 1))
        total.add(square, largest=largest)
    return total


def _excesses(
    term: BoundedSums, group: _Group, variables: Variables
) -> Iterator[tuple[LinearExpr, int, list[IntVar]]]:
    """For each bound that can be passed: by how much, at most how much, and when that counts."""
    low, high = int(term.low[group.number]), int(term.high[group.number])
    excused_if_empty = not term.standing[group.number] and not low <= 0 <= high
    if excused_if_empty and not group.literals:
        return
    condition = [variables.any_of(group.literals)] if excused_if_empty else []
    if low > group.least:
        yield low - group.total, low - group.least, condition
    if high < group.most:
        yield group.total - high, group.most - high, condition


def _named_total(group: _Group, variables: Variables) -> IntVar:
    variable = variables.integer(group.least, group.most)
    variables.cp.add(variable == group.total)
    return variable


def _each_group(groups: Groups, variables: Variables) -> Iterator[_Group]:
    entity, value, amount = groups.entity.tolist(), groups.value.tolist(), groups.amount.tolist()
    least, most = (each.tolist() for each in groups.reach)
    for number, members in enumerate(groups.members):
        variables.keep_time()
        possible = {
            member: literal
            for member in members.tolist()
            if (literal := variables.on[entity[member]].get(value[member])) is not None
        }
        literals = list(possible.values())
        if groups.label is None:
            total = LinearExpr.weighted_sum(literals, [amount[member] for member in possible])
        else:
            labelled: dict[int, list[IntVar]] = {}
            for member, literal in possible.items():
                labelled.setdefault(int(groups.label[member]), []).append(literal)
            present = [variables.any_of(each) for each in labelled.values()]
            total = LinearExpr.weighted_sum(present, [amount[0] for _ in present])
        values = {value[member] for member in possible}
        yield _Group(number, literals, total, least[number], most[number], values)
