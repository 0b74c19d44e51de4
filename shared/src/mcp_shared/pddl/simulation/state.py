"""A state, and what holds in it."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import assert_never

from mcp_shared.pddl.formulas import (
    And,
    Arithmetic,
    Binding,
    Comparison,
    Condition,
    Exists,
    Fluent,
    Forall,
    Ground,
    Literal,
    Number,
    Or,
    Quantity,
    Variable,
    conjuncts,
    whole,
)
from mcp_shared.pddl.task import Task

ARITHMETIC: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: whole(Fraction(left, right)),
}
_COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


Row = tuple[str, ...]


class Relation:
    """The true facts of one predicate, indexed on demand by the arguments that are known."""

    def __init__(self) -> None:
        self.rows: dict[Row, None] = {}
        self._indexes: dict[tuple[int, ...], dict[Row, dict[Row, None]]] = {}

    def add(self, row: Row) -> None:
        self.rows[row] = None
        for positions, index in self._indexes.items():
            index.setdefault(tuple([row[i] for i in positions]), {})[row] = None

    def remove(self, row: Row) -> None:
        del self.rows[row]
        for positions, index in self._indexes.items():
            del index[tuple([row[i] for i in positions])][row]

    def matching(self, pattern: Row) -> Collection[Row]:
        """The rows that agree with `pattern` wherever it is not a variable."""
        positions = tuple([i for i, term in enumerate(pattern) if term[0] != "?"])
        if not positions:
            return self.rows
        if positions not in self._indexes:
            index = self._indexes[positions] = {}
            for row in self.rows:
                index.setdefault(tuple([row[i] for i in positions]), {})[row] = None
        return self._indexes[positions].get(tuple([pattern[i] for i in positions]), ())


class Relations(dict[str, Relation]):
    derive: Callable[[str], None] | None = None
    """Fills in a derived predicate when it is first asked for."""

    def __missing__(self, predicate: str) -> Relation:
        if self.derive:
            self.derive(predicate)
        return self.setdefault(predicate, Relation())


class State:
    """The initial state until it is changed. Derived facts are the business of `rules.derive`."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.relations = Relations()
        self.values: dict[Ground, Number] = dict(task.values)
        self.is_rounded = False
        for predicate, row in task.facts:
            self.relations[predicate].rows[row] = None

    def __contains__(self, fact: Ground) -> bool:
        return fact[1] in self.relations[fact[0]].rows

    def facts(self) -> Iterator[Ground]:
        return ((name, row) for name in self.task.predicates for row in self.relations[name].rows)

    def set(self, fact: Ground, truth: bool) -> bool:
        """Whether that changed anything."""
        relation = self.relations[fact[0]]
        if (fact[1] in relation.rows) == truth:
            return False
        (relation.add if truth else relation.remove)(fact[1])
        return True

    def value(self, quantity: Quantity, binding: Binding) -> Number | None:
        """None when it reads a function that has no value, or divides by zero."""
        if isinstance(quantity, Fluent):
            return self.values.get(quantity.ground(binding))
        if not isinstance(quantity, Arithmetic):
            return quantity
        operands = [self.value(operand, binding) for operand in quantity.operands]
        known = [operand for operand in operands if operand is not None]
        if len(known) < len(operands) or (quantity.operator == "/" and known[1] == 0):
            return None
        return reduce(ARITHMETIC[quantity.operator], known)

    def holds(self, condition: Condition, binding: Binding) -> bool:
        match condition:
            case Literal():
                predicate, row = condition.ground(binding)
                if predicate == "=":
                    return (row[0] == row[1]) == condition.positive
                return (row in self.relations[predicate].rows) == condition.positive
            case And():
                return all(self.holds(part, binding) for part in condition.parts)
            case Or():
                return any(self.holds(part, binding) for part in condition.parts)
            case Comparison():
                left = self.value(condition.left, binding)
                right = self.value(condition.right, binding)
                compare = _COMPARISONS[condition.operator]
                is_met = left is not None and right is not None and compare(left, right)
                return is_met != condition.fails
            case Exists():
                return self._any(condition.variables, condition.body, binding)
            case Forall():
                return not self._any(condition.variables, condition.counterexample, binding)
            case _:
                assert_never(condition)

    def bindings(
        self, variables: Iterable[Variable], condition: Condition, binding: Binding
    ) -> Iterator[Binding]:
        """Each way to give `variables` values that satisfy `condition`, some more than once."""
        unbound = {each.name: each.types for each in variables if each.name not in binding}
        return self._join(unbound, conjuncts(condition), binding)

    def _any(self, variables: Iterable[Variable], condition: Condition, binding: Binding) -> bool:
        return next(self.bindings(variables, condition, binding), None) is not None

    def _join(
        self, unbound: dict[str, tuple[str, ...]], parts: Sequence[Condition], binding: Binding
    ) -> Iterator[Binding]:
        """Let true facts propose values, since trying all objects is exponential in the arity."""
        pending = []
        for part in parts:
            if not part.free.isdisjoint(unbound):
                pending.append(part)
            elif not self.holds(part, binding):
                return
        if not pending:
            for row in product(*map(self.task.members, unbound.values())):
                yield {**binding, **dict(zip(unbound, row, strict=True))}
        elif atoms := [part for part in pending if _is_fact(part)]:
            yield from self._join_on_facts(unbound, pending, atoms, binding)
        elif opened := next((part for part in pending if isinstance(part, Exists | Or)), None):
            others = [part for part in pending if part is not opened]
            if isinstance(opened, Exists):
                inner = {v.name: v.types for v in opened.variables if v.name not in binding}
                yield from self._join(unbound | inner, [*others, *conjuncts(opened.body)], binding)
            else:
                for choice in opened.parts:
                    yield from self._join(unbound, [*others, *conjuncts(choice)], binding)
        else:
            name = next(name for name in unbound if name in pending[0].free)
            rest = {other: types for other, types in unbound.items() if other != name}
            for member in self.task.members(unbound[name]):
                yield from self._join(rest, pending, {**binding, name: member})

    def _join_on_facts(
        self,
        unbound: dict[str, tuple[str, ...]],
        pending: list[Condition],
        atoms: Sequence[Condition],
        binding: Binding,
    ) -> Iterator[Binding]:
        options = []
        for atom in atoms:
            assert isinstance(atom, Literal)
            predicate, pattern = atom.ground(binding)
            options.append((self.relations[predicate].matching(pattern), pattern, atom))
        rows, pattern, chosen = min(options, key=lambda option: len(option[0]))
        slots = [
            (i, v, self.task.members(unbound[v])) for i, v in enumerate(pattern) if v[0] == "?"
        ]
        rest = {name: types for name, types in unbound.items() if name not in pattern}
        others = [part for part in pending if part is not chosen]
        for row in rows:
            extended = dict(binding)
            for i, name, members in slots:
                if row[i] not in members or extended.setdefault(name, row[i]) != row[i]:
                    break
            else:
                yield from self._join(rest, others, extended)


def _is_fact(condition: Condition) -> bool:
    return isinstance(condition, Literal) and condition.positive and condition.predicate != "="
