"""Formulas as PDDL text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import assert_never

from mcp_shared.pddl.constraints import Constraint, Preference, TimedChange
from mcp_shared.pddl.formulas import (
    DURATION,
    IS_VIOLATED,
    TOTAL_TIME,
    TRUE,
    And,
    Arithmetic,
    Binding,
    Comparison,
    Condition,
    Effect,
    Exists,
    Fluent,
    Forall,
    Ground,
    Literal,
    Or,
    Quantity,
    Variable,
    decimal_text,
)


def group(*words: str) -> str:
    return f"({' '.join(words)})"


def show_ground(ground: Ground) -> str:
    return group(ground[0], *ground[1])


def show(condition: Condition, binding: Binding | None = None) -> str:
    return printer_for(binding or {}).condition(condition)


def show_first(conditions: Sequence[Condition], most: int = 8) -> str:
    more = f" and {len(conditions) - most} more" if len(conditions) > most else ""
    return ", ".join(map(show, conditions[:most])) + more


def printer_for(binding: Binding) -> "Printer":
    return Printer(term=lambda term: binding.get(term, term))


@dataclass(frozen=True)
class Printer:
    """Each field spells the names of one kind."""

    term: Callable[[str], str] = str
    type: Callable[[str], str] = str
    predicate: Callable[[str], str] = str
    function: Callable[[str], str] = str

    def condition(self, condition: Condition) -> str:
        match condition:
            case Literal(predicate=predicate):
                name = predicate if predicate == "=" else self.predicate(predicate)
                atom = group(name, *map(self.term, condition.terms))
                return atom if condition.positive else group("not", atom)
            case Comparison(operator=operator, left=left, right=right):
                return group(operator, self.quantity(left), self.quantity(right))
            case And(parts=parts) | Or(parts=parts):
                word = "and" if isinstance(condition, And) else "or"
                return group(word, *map(self.condition, parts))
            case Exists(variables=variables, body=body) | Forall(variables=variables, body=body):
                word = "exists" if isinstance(condition, Exists) else "forall"
                return group(word, group(*self.variables(variables)), self.condition(body))
            case _:
                assert_never(condition)

    def quantity(self, quantity: Quantity) -> str:
        if isinstance(quantity, Arithmetic):
            return group(quantity.operator, *map(self.quantity, quantity.operands))
        if not isinstance(quantity, Fluent):
            return decimal_text(quantity)
        if quantity == DURATION:
            return quantity.function
        is_built_in = quantity == TOTAL_TIME or quantity.function == IS_VIOLATED
        name = quantity.function if is_built_in else self.function(quantity.function)
        return group(name, *map(self.term, quantity.terms))

    def effect(self, effect: Effect, time: str = "") -> str:
        """`time` is "at start" or "at end" in a durative action."""

        def timed(text: str) -> str:
            return group(time, text) if time else text

        change = effect.change
        if isinstance(change, Literal):
            text = timed(self.condition(change))
        else:
            operands = self.quantity(change.fluent), self.quantity(change.amount)
            text = timed(group(change.operator, *operands))
        if effect.condition != TRUE:
            text = group("when", timed(self.condition(effect.condition)), text)
        if effect.variables:
            text = group("forall", group(*self.variables(effect.variables)), text)
        return text

    def timed(self, timed: TimedChange) -> str:
        change = timed.change
        if isinstance(change, Literal):
            return group("at", decimal_text(timed.time), self.condition(change))
        value = group("=", self.quantity(change.fluent), self.quantity(change.amount))
        return group("at", decimal_text(timed.time), value)

    def constraint(self, constraint: Constraint) -> str:
        times, conditions = constraint.times, constraint.conditions
        return group(
            constraint.operator, *map(decimal_text, times), *map(self.condition, conditions)
        )

    def preference(self, preference: Preference, *, is_timed: bool = True) -> str:
        """Unless `is_timed`, as it stands in a :precondition."""
        parts = [
            self.constraint(each) if is_timed else self.condition(each.conditions[0])
            for each in preference.constraints
        ]
        body = parts[0] if len(parts) == 1 else group("and", *parts)
        return group("preference", self.term(preference.name), body)

    def variables(self, variables: Iterable[Variable]) -> list[str]:
        return [f"{self.term(each.name)} - {self._either(each.types)}" for each in variables]

    def _either(self, types: tuple[str, ...]) -> str:
        return self.type(types[0]) if len(types) == 1 else group("either", *map(self.type, types))
