"""Conditions, quantities and effects. Negation is pushed down to the atoms as they are read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias, assert_never

from mcp_shared.pddl.source import NOWHERE, Place

Number: TypeAlias = int | Fraction
Binding: TypeAlias = Mapping[str, str]
Ground: TypeAlias = tuple[str, tuple[str, ...]]
"""A predicate or function, and the objects that it is applied to."""


@dataclass(frozen=True)
class Variable:
    name: str
    types: tuple[str, ...]  # several for `either`


@dataclass(frozen=True)
class Fluent:
    function: str
    terms: tuple[str, ...] = ()
    place: Place = field(default=NOWHERE, compare=False, repr=False)

    def ground(self, binding: Binding) -> Ground:
        return self.function, tuple([binding.get(term, term) for term in self.terms])


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    operands: "tuple[Quantity, ...]"


Quantity: TypeAlias = Number | Fluent | Arithmetic

DURATION = Fluent("?duration")
TOTAL_TIME = Fluent("total-time")
TOTAL_COST = Fluent("total-cost")
IS_VIOLATED = "is-violated"
"""The function of a metric whose one term is the name of a preference."""


@dataclass(frozen=True)
class Literal:
    predicate: str
    terms: tuple[str, ...]
    positive: bool = True
    place: Place = field(default=NOWHERE, compare=False, repr=False)

    def ground(self, binding: Binding) -> Ground:
        return self.predicate, tuple([binding.get(term, term) for term in self.terms])

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset(term for term in self.terms if term[0] == "?")


@dataclass(frozen=True)
class Comparison:
    operator: str
    left: Quantity
    right: Quantity
    place: Place = field(default=NOWHERE, compare=False, repr=False)
    fails: bool = False
    """It holds when the comparison does not, even for want of a value. No PDDL text says that."""

    @cached_property
    def free(self) -> frozenset[str]:
        read = (*fluents_in(self.left), *fluents_in(self.right))
        return frozenset(term for fluent in read for term in fluent.terms if term[0] == "?")


@dataclass(frozen=True)
class _Junction:
    parts: "tuple[Condition, ...]"

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset[str]().union(*(part.free for part in self.parts))


class And(_Junction):
    pass


class Or(_Junction):
    pass


@dataclass(frozen=True)
class _Quantifier:
    variables: tuple[Variable, ...]
    body: "Condition"

    @cached_property
    def free(self) -> frozenset[str]:
        return self.body.free - {variable.name for variable in self.variables}


class Exists(_Quantifier):
    pass


class Forall(_Quantifier):
    @cached_property
    def counterexample(self) -> "Condition":
        return negation(self.body, complement=True)


Condition: TypeAlias = Literal | Comparison | And | Or | Exists | Forall

TRUE = And(())
FALSE = Or(())


@dataclass(frozen=True)
class Update:
    operator: str
    fluent: Fluent
    amount: Quantity


@dataclass(frozen=True)
class Effect:
    """For all `variables`, when `condition` holds: `change`."""

    change: Literal | Update
    condition: Condition = TRUE
    variables: tuple[Variable, ...] = ()

    @cached_property
    def is_plain(self) -> bool:
        return not self.variables and self.condition == TRUE


_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def conjunction(*parts: Condition) -> Condition:
    flat = tuple(each for part in parts for each in conjuncts(part))
    return flat[0] if len(flat) == 1 else And(flat)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, And) else (condition,)


def negation(condition: Condition, complement: bool = False) -> Condition:
    """PDDL's `not`, under which a comparison with no value stays false; or else the complement."""
    match condition:
        case Literal():
            return replace(condition, positive=not condition.positive)
        case Comparison() if complement:
            return replace(condition, fails=not condition.fails)
        case Comparison(operator="="):
            return Or((replace(condition, operator="<"), replace(condition, operator=">")))
        case Comparison():
            return replace(condition, operator=_OPPOSITES[condition.operator])
        case And():
            return Or(tuple(negation(part, complement) for part in condition.parts))
        case Or():
            return conjunction(*(negation(part, complement) for part in condition.parts))
        case Exists():
            return Forall(condition.variables, negation(condition.body, complement))
        case Forall():
            return Exists(condition.variables, negation(condition.body, complement))
        case _:
            assert_never(condition)


def walk(condition: Condition) -> Iterator[Condition]:
    yield condition
    match condition:
        case Literal() | Comparison():
            pass
        case And() | Or():
            for part in condition.parts:
                yield from walk(part)
        case Exists() | Forall():
            yield from walk(condition.body)
        case _:
            assert_never(condition)


def literals_in(condition: Condition) -> Iterator[Literal]:
    return (part for part in walk(condition) if isinstance(part, Literal))


def subexpressions(quantity: Quantity) -> Iterator[Quantity]:
    yield quantity
    for operand in quantity.operands if isinstance(quantity, Arithmetic) else ():
        yield from subexpressions(operand)


def fluents_in(quantity: Quantity) -> Iterator[Fluent]:
    return (part for part in subexpressions(quantity) if isinstance(part, Fluent))


def fluents_read(condition: Condition) -> Iterator[Fluent]:
    for part in walk(condition):
        if isinstance(part, Comparison):
            yield from fluents_in(part.left)
            yield from fluents_in(part.right)


def rewrite(condition: Condition, change: Callable[[Condition], Condition]) -> Condition:
    """Apply `change` to every part, innermost first."""
    match condition:
        case Literal() | Comparison():
            return change(condition)
        case And():
            return change(conjunction(*(rewrite(part, change) for part in condition.parts)))
        case Or():
            return change(Or(tuple(rewrite(part, change) for part in condition.parts)))
        case Exists() | Forall():
            return change(replace(condition, body=rewrite(condition.body, change)))
        case _:
            assert_never(condition)


def replace_fluents(quantity: Quantity, change: Callable[[Fluent], Quantity]) -> Quantity:
    if isinstance(quantity, Arithmetic):
        operands = tuple(replace_fluents(each, change) for each in quantity.operands)
        return Arithmetic(quantity.operator, operands)
    return change(quantity) if isinstance(quantity, Fluent) else quantity


def substitute(condition: Condition, binding: Binding) -> Condition:
    def fluent(each: Fluent) -> Fluent:
        return Fluent(*each.ground(binding), each.place)

    def bound(part: Condition) -> Condition:
        if isinstance(part, Comparison):
            left, right = (replace_fluents(side, fluent) for side in (part.left, part.right))
            return replace(part, left=left, right=right)
        if isinstance(part, Literal):
            return Literal(*part.ground(binding), part.positive, part.place)
        return part

    return rewrite(condition, bound)


def whole(number: Number) -> Number:
    """An int where possible, since ints are many times faster than fractions."""
    return number.numerator if number.denominator == 1 else number


def decimal_text(number: Number) -> str:
    if number.denominator == 1:
        return str(number.numerator)
    return format(Decimal(number.numerator) / number.denominator, "f")


def json_number(number: Number) -> int | float:
    return number.numerator if number.denominator == 1 else float(number)
