"""A sequence of operators, each run any number of times, as SMT-LIB text.

The state after each operator is a term over the counts so far, so there is no frame axiom. Terms
without a variable are folded: given all the counts, this works out the state that they lead to.
"""

from collections.abc import Iterable, Mapping
from math import prod
from typing import NamedTuple, TypeAlias

from mcp_shared.pddl import Number
from mcp_shared.pddl.formulas import Ground, whole
from pddl_mcp.engines.patterns.operators import (
    Atom,
    Compound,
    Constraint,
    Formula,
    Operator,
    Polynomial,
    Valuation,
)

Truth: TypeAlias = bool | str
Amount: TypeAlias = Number | str

MOST_REPETITIONS = 5000


class Numbers(NamedTuple):
    """What holds of a task's values in every state."""

    sort: str
    """Int or Real."""
    invariants: Mapping[Ground, list[Constraint]]


class Encoding:
    def __init__(self, state: Valuation, numbers: Numbers) -> None:
        self._facts: dict[Ground, Truth] = dict.fromkeys(state.facts, True)
        self._values: dict[Ground, Amount] = dict(state.values)
        self._numbers, self._names = numbers, 0
        self.counts: list[tuple[Operator, str]] = []
        """Each operator that may run, and the variable, Bool or Int, that says how often."""
        self.commands: list[str] = []

    def state(self) -> Valuation:
        """Once every count was given."""
        facts = frozenset(fact for fact, truth in self._facts.items() if truth is True)
        return Valuation(facts, {v: n for v, n in self._values.items() if not isinstance(n, str)})

    def run(self, operator: Operator, times: int) -> None:
        self._apply(operator, True, times)

    def offer(self, operator: Operator) -> None:
        """Let the solver choose how often it runs next."""
        needs = list(map(self.truth, operator.needs))
        if False in needs:
            return
        if operator.increments:
            count = self._declare("n", "Int")
            runs, most = f"(>= {count} 1)", MOST_REPETITIONS if operator.can_roll else 1
            self._require(f"(<= 0 {count} {most})")
        else:
            count = runs = self._declare("b", "Bool")
        self.counts.append((operator, count))
        self._apply(operator, runs, count)
        if operator.can_roll:
            needs = [
                self._throughout(operator, *each)
                for each in zip(operator.needs, needs, strict=True)
            ]
        self._require(_joined("or", (_negated(runs), _joined("and", needs))))
        for target, _, _ in operator.changes:
            for bound in self._numbers.invariants.get(target, ()):
                self._require(self.truth(bound))

    def _throughout(self, operator: Operator, need: Formula, at_first: Truth) -> Truth:
        """A need at every repetition, once they are applied: at the first, the last, or both."""
        if not isinstance(need, Constraint):
            return at_first
        steps: dict[Ground, Amount] = {}
        for target, amount, _ in operator.increments:
            steps[target] = _sum((steps.get(target, 0), self.amount(amount)))
        moved = {
            term: k for term, k in need.polynomial.items() if not steps.keys().isdisjoint(term)
        }
        trend = self.amount(moved, steps)
        is_monotone = not isinstance(trend, str) and need.operator != "="
        if trend == 0 or (not isinstance(trend, str) and is_monotone and trend > 0):
            return at_first
        at_last = _compared(
            _sum((self.amount(need.polynomial), _product(-1, trend))), need.operator
        )
        return at_last if is_monotone else _joined("and", (at_first, at_last))

    def truth(self, formula: Formula) -> Truth:
        if isinstance(formula, Atom):
            truth = self._facts.get(formula.fact, False)
            return truth if formula.positive else _negated(truth)
        if isinstance(formula, Constraint):
            return _compared(self.amount(formula.polynomial), formula.operator)
        if isinstance(formula, Compound):
            return _joined(formula.connective, map(self.truth, formula.parts))
        return formula

    def amount(self, polynomial: Polynomial, instead: Mapping[Ground, Amount] = {}) -> Amount:
        return _sum(
            _product(factor, *(instead.get(v, self._values.get(v, 0)) for v in term))
            for term, factor in polynomial.items()
        )

    def steps(self) -> Amount:
        return _sum(f"(ite {name} 1 0)" if name[0] == "b" else name for _, name in self.counts)

    def _apply(self, operator: Operator, runs: Truth, count: Amount) -> None:
        def fires(when: Formula) -> Truth:
            return runs if when is True else _joined("and", (runs, self.truth(when)))

        sets = [(atom, fires(when)) for atom, when in operator.sets]
        values = self._after_increments(operator, runs, count)
        for target, amount, when in operator.assignments:
            old = values.get(target, self._values.get(target, 0))
            values[target] = _choice(fires(when), self.amount(amount), old)
        for (fact, positive), now in sets:
            was = self._facts.get(fact, False)
            truth = _joined("or", (was, now)) if positive else _joined("and", (was, _negated(now)))
            self._facts[fact] = self._define(truth, "Bool") if isinstance(truth, str) else truth
        for target, value in values.items():
            self._values[target] = (
                self._define(value, self._numbers.sort) if isinstance(value, str) else value
            )

    def _after_increments(
        self, operator: Operator, runs: Truth, count: Amount
    ) -> dict[Ground, Amount]:
        values: dict[Ground, Amount] = {}
        for target, polynomial, when in operator.increments:
            amount = self.amount(polynomial)
            if isinstance(amount, str) and isinstance(count, str):
                rolls = operator.can_roll
                total = _product(count, self._factor(amount)) if rolls else _choice(runs, amount, 0)
            else:
                total = _product(count, amount)
            old = values.get(target, self._values.get(target, 0))
            values[target] = _sum((old, _choice(self.truth(when), total, 0)))
        return values

    def _require(self, truth: Truth) -> None:
        if truth is not True:
            self.commands.append(f"(assert {text(truth)})")

    def _declare(self, prefix: str, sort: str) -> str:
        self._names += 1
        self.commands.append(f"(declare-const {prefix}{self._names} {sort})")
        return f"{prefix}{self._names}"

    def _define(self, term: str, sort: str) -> str:
        """Z3 does better with a name for the term than with a variable that equals it."""
        if term[0] != "(":
            return term
        self._names += 1
        typed = f"(+ 0.0 {term})" if sort == "Real" else term
        self.commands.append(f"(define-fun v{self._names} () {sort} {typed})")
        return f"v{self._names}"

    def _factor(self, term: str) -> str:
        """A variable, since Z3 would multiply a sum out."""
        name = self._declare("x", self._numbers.sort)
        self._require(f"(<= {name} {term} {name})")
        return name


def text(term: Truth | Amount) -> str:
    if isinstance(term, str):
        return term
    if isinstance(term, bool):
        return str(term).lower()
    if term < 0:
        return f"(- {text(-term)})"
    return (
        str(term.numerator) if term.denominator == 1 else f"(/ {term.numerator} {term.denominator})"
    )


def _compared(gap: Amount, operator: str) -> Truth:
    if isinstance(gap, str):
        return f"({operator} {gap} 0)"
    return (gap > 0 and ">" in operator) or (gap == 0 and "=" in operator)


def _joined(connective: str, parts: Iterable[Truth]) -> Truth:
    neutral, kept = connective == "and", []
    for part in parts:
        if isinstance(part, str):
            kept.append(part)
        elif part != neutral:
            return part
    return _applied(connective, kept) if kept else neutral


def _negated(truth: Truth) -> Truth:
    return f"(not {truth})" if isinstance(truth, str) else not truth


def _choice(condition: Truth, then: Amount, otherwise: Amount) -> Amount:
    if isinstance(condition, str) and then != otherwise:
        return f"(ite {condition} {text(then)} {text(otherwise)})"
    return then if condition else otherwise


def _sum(amounts: Iterable[Amount]) -> Amount:
    terms, numbers = _split(amounts)
    total = whole(sum(numbers))
    return _applied("+", [*terms, text(total)] if total else terms) if terms else total


def _product(*amounts: Amount) -> Amount:
    terms, numbers = _split(amounts)
    factor = whole(prod(numbers))
    if not terms or not factor:
        return factor
    return _applied("*", terms if factor == 1 else [text(factor), *terms])


def _split(amounts: Iterable[Amount]) -> tuple[list[str], list[Number]]:
    terms, numbers = list[str](), list[Number]()
    for each in amounts:
        terms.append(each) if isinstance(each, str) else numbers.append(each)
    return terms, numbers


def _applied(function: str, terms: list[str]) -> str:
    return terms[0] if len(terms) == 1 else f"({function} {' '.join(terms)})"
