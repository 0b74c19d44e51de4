"""Whether pytyr's rounding may change what a condition says, and so hide a plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.formulas import (
    Arithmetic,
    Comparison,
    Fluent,
    Quantity,
    Update,
    fluents_in,
    walk,
)
from mcp_shared.pddl.task import closure

# pytyr keeps doubles to about nine decimals. Within these limits that undoes their error.
_MOST_DECIMALS = 8
_LARGEST_DECIMAL, LARGEST_WHOLE = 10**6, 2**53
_ENDLESS = _MOST_DECIMALS + 1


@dataclass(frozen=True)
class _Digits:
    decimals: int = 0
    size: Number = 0

    @property
    def fit(self) -> bool:
        largest = _LARGEST_DECIMAL if self.decimals else LARGEST_WHOLE
        return self.decimals <= _MOST_DECIMALS and self.size <= largest


def rounding_may_mislead(task: Task) -> bool:
    """Judged from the numbers as written: a value that outgrows a double step by step escapes."""
    parts = (part for condition in task.conditions for part in walk(condition))
    sides = [side for p in parts if isinstance(p, Comparison) for side in (p.left, p.right)]
    if not sides:
        return False
    results: dict[str, list[Quantity]] = {}
    for effect in task.effects:
        if isinstance(update := effect.change, Update):
            results.setdefault(update.fluent.function, []).append(_result(update))
    read = closure(_functions(sides), lambda name: _functions(results.get(name, [])))
    known = dict.fromkeys(read, _Digits())
    for (name, _), value in task.values.items():
        if name in read:
            known[name] = _widest(known[name], _digits(value, known))
    changes = [(name, result) for name in sorted(read) for result in results.get(name, [])]
    settled = False
    while not settled:
        settled = True
        for name, result in changes:
            digits = _widest(known[name], _digits(result, known))
            if not digits.fit:
                return True
            if digits.decimals > known[name].decimals:
                known[name], settled = _Digits(digits.decimals, known[name].size), False
    return not all(_digits(side, known).fit for side in sides)


def _functions(quantities: list[Quantity]) -> Iterator[str]:
    return (fluent.function for each in quantities for fluent in fluents_in(each))


def _result(update: Update) -> Quantity:
    if update.operator == "assign":
        return update.amount
    operator = {"scale-up": "*", "scale-down": "/"}.get(update.operator, "+")
    return Arithmetic(operator, (update.fluent, update.amount))


def _widest(*digits: _Digits) -> _Digits:
    return _Digits(max(each.decimals for each in digits), max(each.size for each in digits))


def _digits(quantity: Quantity, known: dict[str, _Digits]) -> _Digits:
    if isinstance(quantity, Fluent):
        return known[quantity.function]
    if not isinstance(quantity, Arithmetic):
        enough = (n for n in range(_ENDLESS) if 10**n % quantity.denominator == 0)
        return _Digits(next(enough, _ENDLESS), max(quantity, -quantity))
    parts = [_digits(operand, known) for operand in quantity.operands]
    if quantity.operator == "/" or not all(part.fit for part in parts):
        return _Digits(_ENDLESS)
    if quantity.operator == "*":
        return _Digits(sum(part.decimals for part in parts), prod(part.size for part in parts))
    return _Digits(max(part.decimals for part in parts), sum(part.size for part in parts))
