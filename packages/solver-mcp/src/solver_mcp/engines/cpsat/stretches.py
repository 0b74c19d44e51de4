"""Runs and gaps, as patterns of neighbouring positions: each one that occurs has a cost."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from ortools.sat.python.cp_model import IntVar, LiteralT

from solver_mcp.engines.cpsat.variables import Sum, Variables
from solver_mcp.model import Stretches


def forbid(term: Stretches, variables: Variables) -> None:
    for pattern, _ in _patterns(term, variables):
        variables.cp.add_bool_or([~literal for literal in pattern])


def cost(term: Stretches, variables: Variables) -> Sum:
    total = Sum()
    for pattern, cost in _patterns(term, variables):
        occurs = variables.cp.new_bool_var("")
        variables.cp.add_bool_or([occurs, *(~literal for literal in pattern)])
        total.add(occurs, cost)
    return total


def size(term: Stretches) -> int:
    width = term.settled.shape[1]
    windows = np.where(term.high < width, term.high + 1, 0) + np.minimum(term.low, width) ** 2 // 2
    return int(width * windows.sum())


def _patterns(term: Stretches, variables: Variables) -> Iterator[tuple[list[LiteralT], int]]:
    groups, width = term.groups, term.settled.shape[1]
    assert groups.label is not None
    never = variables.cp.new_constant(0)
    for number, members in enumerate(groups.members):
        variables.keep_time()
        literals: list[list[IntVar]] = [[] for _ in range(width + 2)]
        for entity, value, place in np.c_[
            groups.entity[members], groups.value[members], groups.label[members]
        ].tolist():
            literals[place + 1] += variables.literals(entity, [value])
        taken = [variables.any_of(each) if each else never for each in literals]
        inside: Sequence[LiteralT] = [~each for each in taken] if term.gaps else taken
        settled = [True, *term.settled[number].tolist(), True]
        low, high = int(term.low[number]), int(term.high[number])
        for length in range(1, min(low, width + 1)):
            for start in range(1, width + 2 - length):
                if not all(settled[start - 1 : start + length + 1]):
                    ends = [~inside[start - 1], ~inside[start + length]]
                    yield [*ends, *inside[start : start + length]], low - length
        if high < width:
            yield from _long_windows(term.gaps, high + 1, taken, inside, settled, variables)


def _long_windows(
    gaps: bool,
    length: int,
    taken: Sequence[IntVar],
    inside: Sequence[LiteralT],
    settled: Sequence[bool],
    variables: Variables,
) -> Iterator[tuple[list[LiteralT], int]]:
    """A stretch that is too long by k holds k windows of the first length that is too long."""

    def seen(order: Sequence[IntVar]) -> list[IntVar]:
        return list(accumulate(order, lambda earlier, here: variables.any_of([earlier, here])))

    before, after = (seen(taken), seen(taken[::-1])[::-1]) if gaps else ([], [])
    pinned = [x for x, fixed in enumerate(settled) if fixed and taken[x].index != taken[0].index]
    for start in range(1, len(taken) - length):
        stop = start + length
        between_pins = bool(pinned) and pinned[0] < start and stop <= pinned[-1]
        if not all(settled[start:stop]) or (gaps and not between_pins):
            flanks = [before[start - 1], after[stop]] if gaps else []
            yield [*flanks, *inside[start:stop]], 1
