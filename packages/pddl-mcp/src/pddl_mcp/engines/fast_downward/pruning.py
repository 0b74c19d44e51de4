"""Dropping the operators that no plan can use, by reasoning on pairs of facts in both directions.

A pair of facts can hold on the way of a plan only if it can be reached from the start and the
goal can be reached from it (the h2 preprocessing of Alcázar and Torralba, 2015). Operators that
lead into dead ends, which mislead greedy search the most, go. Every plan remains. Sets of facts
are the bits of an int.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

Assignment = Mapping[int, int]

_EFFORT = 700_000


@dataclass(frozen=True)
class Operator:
    needs: Assignment
    sets: Assignment


@dataclass(frozen=True)
class _Crossing:
    """An operator, with the facts that may hold on its two sides, and those that must."""

    number: int
    touched: int
    possible: tuple[int, int]
    certain: tuple[list[int], list[int]]


class _Spent(Exception):
    pass


def usable_operators(
    sizes: Sequence[int], start: Assignment, goal: Assignment, operators: Sequence[Operator]
) -> list[int]:
    """`sizes` holds the number of values of each variable. On a large task it prunes less."""
    usable = list(range(len(operators)))
    if sum(sizes) ** 2 + 2 * len(operators) * len(sizes) > _EFFORT:
        return usable
    pairs, fruitless = _Pairs(sizes), 0
    with suppress(_Spent):
        while fruitless < 2:
            for side, end in enumerate((start, goal)):
                crossings = (pairs.crossing(number, operators[number]) for number in usable)
                kept = pairs.sweep(end, [each for each in crossings if each], side)
                fruitless = fruitless + 1 if len(kept) == len(usable) else 0
                usable = kept
    return usable


class _Pairs:
    def __init__(self, sizes: Sequence[int]) -> None:
        self._first = [0, *accumulate(sizes)]
        self._values = [((1 << size) - 1) << self._first[v] for v, size in enumerate(sizes)]
        self._alive = (1 << self._first[-1]) - 1
        self._partners = [
            self._alive & ~values | 1 << fact for values in self._values for fact in _bits(values)
        ]
        """For each fact, those that may hold with it on the way of a plan."""
        self._effort = _EFFORT

    def crossing(self, number: int, operator: Operator) -> _Crossing | None:
        touched = sum(self._values[variable] for variable in operator.sets)
        before = self._possible_with(self._facts(operator.needs))
        after = self._possible_with(self._facts({**operator.needs, **operator.sets}))
        before, certain_before = self._narrow(before & (touched | after))
        after, certain_after = self._narrow(after & (touched | before))
        if not before or not after:
            return None
        return _Crossing(number, touched, (before, after), (certain_before, certain_after))

    def sweep(self, end: Assignment, crossings: list[_Crossing], side: int) -> list[int]:
        """Spread from the start (side 0) or from the goal (1), and return the operators met."""
        alive, _ = self._narrow(self._possible_with(self._facts(end)))
        reached = [mates & alive if alive >> f & 1 else 0 for f, mates in enumerate(self._partners)]
        met, is_growing = set(), True
        while is_growing:
            is_growing = False
            for crossing in reversed(crossings) if side else crossings:
                near, far = crossing.possible[side] & alive, crossing.possible[1 - side]
                needed = crossing.certain[side]
                self._spend(1 + len(needed) // 2)
                for fact in needed:
                    near &= reached[fact]
                if not all(near >> fact & 1 for fact in needed):
                    continue
                met.add(crossing.number)
                far &= near | crossing.touched
                for fact in _bits(far & crossing.touched):
                    if fresh := far & self._partners[fact] & ~reached[fact]:
                        self._spend(fresh.bit_count())
                        is_growing, alive = True, alive | 1 << fact
                        reached[fact] |= fresh
                        for other in _bits(fresh):
                            reached[other] |= 1 << fact
        self._partners, self._alive = reached, alive
        return sorted(met)

    def _narrow(self, possible: int) -> tuple[int, list[int]]:
        """A variable with one value left has that value. With none left, nothing is possible."""
        self._spend(len(self._values) // 2)
        certain = []
        for values in self._values:
            left = possible & values
            if not left:
                return 0, []
            if left.bit_count() == 1:
                certain.append(left.bit_length() - 1)
                possible &= self._partners[certain[-1]]
        return possible, certain

    def _possible_with(self, facts: Iterable[int]) -> int:
        possible = self._alive
        for fact in facts:
            possible &= self._partners[fact]
        return possible

    def _facts(self, assignment: Assignment) -> Iterator[int]:
        return (self._first[variable] + value for variable, value in assignment.items())

    def _spend(self, effort: int) -> None:
        self._effort -= effort
        if self._effort < 0:
            raise _Spent


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
