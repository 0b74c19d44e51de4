"""From a task to its operators. It evaluates nothing with the replay's code but static facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import combinations, islice, product
from typing import assert_never

from mcp_shared.pddl import Kind, Number, Step, Task
from mcp_shared.pddl.formulas import (
    TRUE,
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
    Or,
    Quantity,
    Variable,
    conjuncts,
    fluents_in,
    whole,
)
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.task import Action
from pddl_mcp.engines.patterns.operators import (
    Atom,
    Change,
    Constraint,
    Formula,
    GroundTask,
    Operator,
    Polynomial,
    Valuation,
    conjuncts_of,
    joined,
    negated,
)

_MOST_STEPS, _MOST_CASES = 30_000, 300_000
_TOO_LARGE = "the task is too large for it to ground"
_HAS_VALUE = "has "  # no predicate has a space in its name


class Unsupported(Exception):
    """The message says what the task has that cannot be encoded."""


class _NoValue(Exception):
    pass


def ground(task: Task, with_cost: bool = False) -> GroundTask:
    """Values that only the metric reads slow the solver, so they are left out unless asked for."""
    if task.strata or task.uses_pddl3 or task.kind is Kind.TEMPORAL:
        raise Unsupported("it takes no derived predicates, constraints or time")
    priced = fluents_in(task.metric.quantity) if task.metric and with_cost else ()
    grounder = _Grounder(task, task.counters.union(each.function for each in priced))
    operators = grounder.operators()
    goals = conjuncts_of(grounder.formula(task.goal, {}))
    facts = frozenset(fact for fact in task.facts if fact[0] in task.changing)
    values = {value: number for value, number in task.values.items() if value[0] in grounder.kept}
    cost = grounder.cost() if with_cost else None
    return GroundTask(operators, Valuation(facts, values), goals, cost)


class _Grounder:
    def __init__(self, task: Task, kept: frozenset[str]) -> None:
        self._task, self._start, self._room = task, State(task), _MOST_CASES
        self._assigned = {u.fluent.function for u in task.updates if u.operator == "assign"}
        self._facts, self.kept = frozenset(task.facts), kept & task.updated

    def operators(self) -> list[Operator]:
        every = (
            (action, binding)
            for action in self._task.actions.values()
            for binding in self._bindings(action.parameters, action.precondition, {})
        )
        steps = list(islice(every, _MOST_STEPS))
        if next(every, None):
            raise Unsupported(_TOO_LARGE)
        return [operator for step in steps if (operator := self._operator(*step))]

    def cost(self) -> Polynomial | None:
        if (metric := self._task.metric) is None:
            return None
        try:
            cost = self._polynomial(metric.quantity, {}, unset := list[Formula]())
        except (_NoValue, Unsupported):
            return None
        return None if unset else _product(cost, {(): 1 if metric.minimize else -1})

    def formula(self, condition: Condition, binding: Binding) -> Formula:
        match condition:
            case Literal():
                fact = condition.ground(binding)
                if fact[0] in self._task.changing:
                    return Atom(fact, condition.positive)
                is_true = fact[1][0] == fact[1][1] if fact[0] == "=" else fact in self._facts
                return is_true == condition.positive
            case Comparison():
                compared = self._comparison(condition, binding)
                return negated(compared) if condition.fails else compared
            case And() | Or():
                parts = (self.formula(part, binding) for part in condition.parts)
                return joined("and" if isinstance(condition, And) else "or", parts)
            case Forall() | Exists():
                needed = condition.body if isinstance(condition, Exists) else TRUE
                cases = self._bindings(condition.variables, needed, binding)
                parts = (self.formula(condition.body, each) for each in cases)
                return joined("and" if isinstance(condition, Forall) else "or", parts)
            case _:
                assert_never(condition)

    def _bindings(
        self, variables: tuple[Variable, ...], condition: Condition, outer: Binding
    ) -> Iterator[Binding]:
        """Those that meet the static facts which `condition` asks for."""
        if not variables:
            yield outer
            return
        literals = (each for each in conjuncts(condition) if isinstance(each, Literal))
        static = And(tuple(each for each in literals if each.predicate not in self._task.changing))
        for binding in self._start.bindings(variables, static, outer):
            self._room -= 1
            if self._room < 0:
                raise Unsupported(_TOO_LARGE)
            yield binding

    def _operator(self, action: Action, binding: Binding) -> Operator | None:
        needs = [self.formula(action.precondition, binding)]
        if needs[0] is False:
            return None
        sets: list[tuple[Atom, Formula]] = []
        increments, assignments = list[Change](), list[Change]()
        for effect in action.effects:
            for full in self._bindings(effect.variables, effect.condition, binding):
                change, when = effect.change, self.formula(effect.condition, full)
                if when is False:
                    continue
                if isinstance(change, Literal):
                    sets.append((Atom(change.ground(full), change.positive), when))
                    continue
                target, read = change.fluent.ground(full), list[Formula]()
                try:
                    amount = self._polynomial(change.amount, full, read)
                    if change.operator != "assign":
                        old = self._polynomial(change.fluent, full, read)
                        amount = _amount(change.operator, old, amount)
                except _NoValue:
                    needs.append(negated(when))
                    continue
                needs += [joined("or", (negated(when), each)) for each in read]
                is_additive = change.operator in ("increase", "decrease")
                (increments if is_additive else assignments).append(Change(target, amount, when))
                if change.operator == "assign" and target not in self._task.values:
                    sets.append((_has_value(target), when))
        for one, other in (*combinations(assignments, 2), *product(assignments, increments)):
            if one.target == other.target and (one.amount != other.amount or other in increments):
                needs.append(negated(joined("and", (one.when, other.when))))
        if (need := joined("and", needs)) is False:
            return None
        step = Step(action.name, tuple(binding[each.name] for each in action.parameters))
        sets.sort(key=lambda each: each[0].positive)
        return Operator(
            step, conjuncts_of(need), tuple(sets), self._read(increments), self._read(assignments)
        )

    def _read(self, changes: list[Change]) -> tuple[Change, ...]:
        return tuple(each for each in changes if each.target[0] in self.kept)

    def _comparison(self, comparison: Comparison, binding: Binding) -> Formula:
        sides, read = (comparison.left, comparison.right), list[Formula]()
        larger, smaller = reversed(sides) if "<" in comparison.operator else sides
        try:
            gap = self._polynomial(Arithmetic("-", (larger, smaller)), binding, read)
        except _NoValue:
            return False
        operator = comparison.operator.replace("<", ">")
        if any(gap):
            return joined("and", (*read, Constraint(gap, operator)))
        constant = gap.get((), 0)
        is_met = (constant > 0 and ">" in operator) or (constant == 0 and "=" in operator)
        return joined("and", (*read, is_met))

    def _polynomial(self, quantity: Quantity, binding: Binding, read: list[Formula]) -> Polynomial:
        """`read` gains a need for each value that is missing until a step assigns it."""
        if isinstance(quantity, Fluent):
            value = quantity.ground(binding)
            if value not in self._task.values:
                if quantity.function not in self._assigned:
                    raise _NoValue
                read.append(_has_value(value))
            is_static = quantity.function not in self._task.updated
            return {(): self._task.values[value]} if is_static else {(value,): 1}
        if not isinstance(quantity, Arithmetic):
            return {(): quantity}
        operands = [self._polynomial(each, binding, read) for each in quantity.operands]
        return reduce(_ARITHMETIC[quantity.operator], operands)


def _has_value(value: Ground) -> Atom:
    return Atom((_HAS_VALUE + value[0], value[1]), True)


def _amount(operator: str, old: Polynomial, amount: Polynomial) -> Polynomial:
    """What is added or, by scaling, assigned."""
    if operator in ("scale-up", "scale-down"):
        return (_product if operator == "scale-up" else _quotient)(old, amount)
    return amount if operator == "increase" else _difference({}, amount)


def _collected(terms: Iterable[tuple[tuple[Ground, ...], Number]]) -> Polynomial:
    total: dict[tuple[Ground, ...], Number] = defaultdict(int)
    for term, factor in terms:
        total[term] += factor
    return {term: whole(factor) for term, factor in total.items() if factor}


def _sum(left: Polynomial, right: Polynomial) -> Polynomial:
    return _collected((*left.items(), *right.items()))


def _difference(left: Polynomial, right: Polynomial) -> Polynomial:
    return _sum(left, {term: -factor for term, factor in right.items()})


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    pairs = product(left.items(), right.items())
    return _collected((tuple(sorted(s + t)), a * b) for (s, a), (t, b) in pairs)


def _quotient(left: Polynomial, right: Polynomial) -> Polynomial:
    if any(right):
        raise Unsupported("it does not divide by a value that changes")
    if not right.get(()):
        raise _NoValue
    return _product(left, {(): 1 / Fraction(right[()])})


_ARITHMETIC = {"+": _sum, "-": _difference, "*": _product, "/": _quotient}
