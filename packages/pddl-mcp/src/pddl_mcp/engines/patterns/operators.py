"""A ground numeric task: operators whose conditions and effects are polynomials."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from mcp_shared.pddl import Number, Step
from mcp_shared.pddl.formulas import Ground

Polynomial: TypeAlias = Mapping[tuple[Ground, ...], Number]
"""The coefficient of each product of values. That of the empty product is the constant."""


class Atom(NamedTuple):
    fact: Ground
    positive: bool


class Constraint(NamedTuple):
    """The polynomial is `>`, `>=` or `=` zero."""

    polynomial: Polynomial
    operator: str


class Compound(NamedTuple):
    connective: str
    parts: "tuple[Formula, ...]"


Formula: TypeAlias = bool | Atom | Constraint | Compound


class Change(NamedTuple):
    target: Ground
    amount: Polynomial
    when: Formula


class Valuation(NamedTuple):
    facts: frozenset[Ground]
    values: Mapping[Ground, Number]


@dataclass(frozen=True, eq=False)
class Operator:
    step: Step
    needs: tuple[Formula, ...]
    sets: tuple[tuple[Atom, Formula], ...]
    """Each with its condition. Deletes come first, since an add wins."""
    increments: tuple[Change, ...]
    assignments: tuple[Change, ...]

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.increments + self.assignments

    @cached_property
    def conditions(self) -> list[Formula]:
        """Those of its conditional effects."""
        whens = (*(each.when for each in self.changes), *(when for _, when in self.sets))
        return [when for when in whens if when is not True]

    @cached_property
    def can_roll(self) -> bool:
        """Whether n steps in a row add n times as much, and all apply if the first and last do."""
        if not self.increments or self.conditions:
            return False
        changed = {each.target for each in self.changes}
        assigned = {each.target for each in self.assignments}
        facts = dict(atom for atom, _ in self.sets)

        def is_convex(need: Formula) -> bool:
            if isinstance(need, Atom):
                return facts.get(need.fact, need.positive) == need.positive
            if isinstance(need, Constraint):
                is_linear = all(sum(v in changed for v in term) < 2 for term in need.polynomial)
                return is_linear and assigned.isdisjoint(values_in(need.polynomial))
            return all(
                each.fact not in facts
                if isinstance(each, Atom)
                else changed.isdisjoint(values_in(each.polynomial))
                for each in leaves(need)
            )

        is_steady = all(changed.isdisjoint(values_in(each.amount)) for each in self.changes)
        return is_steady and all(map(is_convex, self.needs))


@dataclass(frozen=True)
class GroundTask:
    operators: list[Operator]
    start: Valuation
    goals: tuple[Formula, ...]
    cost: Polynomial | None
    """To be minimised. None if steps are what counts, or the metric is no polynomial."""


def values_in(polynomial: Polynomial) -> Iterator[Ground]:
    return (value for term in polynomial for value in term)


def leaves(formula: Formula) -> Iterator[Atom | Constraint]:
    if isinstance(formula, Compound):
        for part in formula.parts:
            yield from leaves(part)
    elif not isinstance(formula, bool):
        yield formula


def joined(connective: str, parts: Iterable[Formula]) -> Formula:
    """An `and` or an `or`, flat and without constants."""
    neutral, kept = connective == "and", list[Formula]()
    for part in parts:
        if isinstance(part, bool):
            if part != neutral:
                return part
        elif isinstance(part, Compound) and part.connective == connective:
            kept += part.parts
        else:
            kept.append(part)
    return Compound(connective, tuple(kept)) if len(kept) > 1 else kept[0] if kept else neutral


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Atom):
        return Atom(formula.fact, not formula.positive)
    if isinstance(formula, Constraint):
        opposite = {term: -factor for term, factor in formula.polynomial.items()}
        if formula.operator == "=":
            return Compound("or", (Constraint(formula.polynomial, ">"), Constraint(opposite, ">")))
        return Constraint(opposite, ">=" if formula.operator == ">" else ">")
    if isinstance(formula, Compound):
        return joined("or" if formula.connective == "and" else "and", map(negated, formula.parts))
    return not formula


def conjuncts_of(formula: Formula) -> tuple[Formula, ...]:
    is_conjunction = isinstance(formula, Compound) and formula.connective == "and"
    return formula.parts if isinstance(formula, Compound) and is_conjunction else (formula,)
