"""Which operators can help to meet a goal, found backwards from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from mcp_shared.pddl.formulas import Ground
from pddl_mcp.engines.patterns.operators import (
    Atom,
    Constraint,
    Formula,
    Operator,
    leaves,
    negated,
)

_Want = Atom | tuple[Ground, str]
"""A fact to make true or false, or a value to move "up" or "down"."""


class Relevance:
    def __init__(self, operators: list[Operator]) -> None:
        self._rank = {operator: rank for rank, operator in enumerate(operators)}
        self._providers: dict[_Want, list[Operator]] = defaultdict(list)
        for operator in operators:
            for want in _provided(operator):
                self._providers[want].append(operator)

    def to(
        self, goals: Iterable[Formula], holds: Callable[[Formula], object] = lambda _: False
    ) -> list[Operator]:
        """What `holds` already is restored only by operators that need no further facts."""
        kept, pursued, held, pending = set[Operator](), set[_Want](), set[_Want](), list(goals)
        while pending:
            formula = pending.pop()
            wants = set(_wanted(formula)) - pursued
            if wants and holds(formula):
                held |= wants
            elif wants:
                pursued |= wants
                fresh = {each for want in wants for each in self._providers[want]} - kept
                kept |= fresh
                pending += (each for operator in fresh for each in _required(operator))
        for operator in {each for want in held - pursued for each in self._providers[want]}:
            if all(n in pursued or holds(n) for n in operator.needs if isinstance(n, Atom)):
                kept.add(operator)
        return sorted(kept, key=self._rank.__getitem__)


def _provided(operator: Operator) -> Iterator[_Want]:
    yield from (atom for atom, _ in operator.sets)
    for target, amount, _ in operator.increments:
        if any(amount):
            yield from _either_way([target])
        elif step := amount.get(()):
            yield target, "up" if step > 0 else "down"
    yield from _either_way(each.target for each in operator.assignments)


def _required(operator: Operator) -> Iterator[Formula]:
    """An amount may matter whichever way it moves, as the sides of an equation do."""
    yield from (*operator.needs, *operator.conditions, *map(negated, operator.conditions))
    yield from (Constraint(each.amount, "=") for each in operator.changes if any(each.amount))


def _wanted(formula: Formula) -> Iterator[_Want]:
    for leaf in leaves(formula):
        if isinstance(leaf, Atom):
            yield leaf
            continue
        for term, factor in leaf.polynomial.items():
            if len(term) == 1 and leaf.operator != "=":
                yield term[0], "up" if factor > 0 else "down"
            else:
                yield from _either_way(term)


def _either_way(values: Iterable[Ground]) -> Iterator[_Want]:
    return ((value, way) for value in values for way in ("up", "down"))
