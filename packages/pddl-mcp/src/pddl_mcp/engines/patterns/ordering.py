"""The pattern: operators in the order of a relaxed planning graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf

from mcp_shared.pddl import Number
from mcp_shared.pddl.formulas import Ground
from pddl_mcp.engines.patterns.operators import (
    Atom,
    Compound,
    Constraint,
    Formula,
    Operator,
    Polynomial,
    Valuation,
)

_Interval = tuple[Number | float, Number | float]


def pattern_of(
    operators: Iterable[Operator], state: Valuation, goals: Sequence[Formula]
) -> list[Operator] | None:
    """None if a goal is out of reach even though no step undoes another."""
    relaxed, waiting = _RelaxedState(state), list(operators)
    pattern: list[Operator] = []
    varying: list[Operator] = []  # those that may do more in a later layer
    while True:
        layer = [each for each in waiting if all(map(relaxed.allows, each.needs))]
        varying += (op for op in layer if op.conditions or any(any(c.amount) for c in op.changes))
        if not sum(map(relaxed.widen, (*layer, *varying))) and not layer:
            break
        pattern += _users_first(layer)
        placed = set(layer)
        waiting = [each for each in waiting if each not in placed]
    return pattern if all(map(relaxed.allows, goals)) else None


class _RelaxedState:
    """Facts keep every truth that they have had, and a value that can move has no bound."""

    def __init__(self, state: Valuation) -> None:
        self._start, self._reached = state.facts, set[Atom]()
        self._ranges: dict[Ground, _Interval] = {v: (n, n) for v, n in state.values.items()}

    def allows(self, formula: Formula) -> bool:
        if isinstance(formula, Atom):
            return (formula.fact in self._start) == formula.positive or formula in self._reached
        if isinstance(formula, Constraint):
            low, high = self._range(formula.polynomial)
            if formula.operator == ">":
                return high > 0
            return high >= 0 and (formula.operator == ">=" or low <= 0)
        if isinstance(formula, Compound):
            return (all if formula.connective == "and" else any)(map(self.allows, formula.parts))
        return formula

    def widen(self, operator: Operator) -> bool:
        """Whether that added anything."""
        size = len(self._reached)
        self._reached.update(atom for atom, when in operator.sets if self.allows(when))
        has_grown = len(self._reached) > size
        for changes in (operator.increments, operator.assignments):
            for target, amount, when in changes:
                if self.allows(when):
                    (low, high), old = self._range(amount), self._ranges.get(target, (0, 0))
                    floor, ceiling = (0, 0) if changes is operator.increments else old
                    new = -inf if low < floor else old[0], inf if high > ceiling else old[1]
                    self._ranges[target] = new
                    has_grown |= new != old
        return has_grown

    def _range(self, polynomial: Polynomial) -> _Interval:
        low: Number | float = 0
        high: Number | float = 0
        for term, factor in polynomial.items():
            ends: Sequence[Number | float] = (factor,)
            for value in term:
                ends = [
                    a * b if a and b else 0 for a in ends for b in self._ranges.get(value, (0,))
                ]
            low, high = low + min(ends), high + max(ends)
        return low, high


def _users_first(layer: list[Operator]) -> Iterable[Operator]:
    """An operator that deletes a fact comes just after those that only use it: load, then leave."""
    ended = {each: _ended_by(each) for each in layer}
    users: dict[Atom, list[Operator]] = defaultdict(list)
    for operator in layer:
        for need in operator.needs:
            if isinstance(need, Atom) and need not in ended[operator]:
                users[need].append(operator)
    order: dict[Operator, None] = {}
    pending = sorted(layer, key=lambda each: not any(atom in users for atom in ended[each]))[::-1]
    while pending:
        if earlier := [user for atom in ended[pending[-1]] for user in users.pop(atom, ())]:
            pending += reversed(earlier)
        else:
            order[pending.pop()] = None
    return order


def _ended_by(operator: Operator) -> list[Atom]:
    outcome = dict(atom for atom, _ in operator.sets)
    return [Atom(fact, not positive) for fact, positive in outcome.items()]
