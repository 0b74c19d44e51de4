"""Whether an engine's floating point may hide a plan, or fake a proof."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from mcp_shared.pddl.formulas import (
    Arithmetic,
    Fluent,
    Number,
    Quantity,
    Update,
    fluents_in,
)
from mcp_shared.pddl.task import Task, closure

_ENDLESS = 16  # more decimals than a double has


@dataclass(frozen=True)
class _Digits:
    decimals: int = 0
    size: Number = 0


@dataclass(frozen=True)
class Precision:
    """The numbers with which an engine computes exactly."""

    largest_whole: int
    most_decimals: int = 0
    largest_decimal: int = 0

    def holds(self, digits: _Digits) -> bool:
        largest = self.largest_decimal if digits.decimals else self.largest_whole
        return digits.decimals <= self.most_decimals and digits.size <= largest


def rounding_may_mislead(task: Task, precision: Precision, *, about_cost: bool = False) -> bool:
    """About which plans are valid and, if asked, about which of them is cheapest.

    Judged from the numbers as written: a value that outgrows a double step by step escapes.
    """
    deciding = [side for each in task.comparisons for side in (each.left, each.right)]
    deciding += [task.metric.quantity] if about_cost and task.metric else []
    results: dict[str, list[Quantity]] = {}
    for update in task.updates:
        results.setdefault(update.fluent.function, []).append(_result(update))
    read = closure(_functions(deciding), lambda name: _functions(results.get(name, [])))
    known = dict.fromkeys(read, _Digits())
    for (name, _), value in task.values.items():
        if name in read:
            known[name] = _widest(known[name], _digits(value, known, precision))
    changes = [(name, result) for name in sorted(read) for result in results.get(name, [])]
    settled = False
    while not settled:
        settled = True
        for name, result in changes:
            digits = _widest(known[name], _digits(result, known, precision))
            if not precision.holds(digits):
                return True
            if digits.decimals > known[name].decimals:
                known[name], settled = _Digits(digits.decimals, known[name].size), False
    return not all(precision.holds(_digits(each, known, precision)) for each in deciding)


def _functions(quantities: list[Quantity]) -> Iterator[str]:
    return (fluent.function for each in quantities for fluent in fluents_in(each))


def _result(update: Update) -> Quantity:
    if update.operator == "assign":
        return update.amount
    operator = {"scale-up": "*", "scale-down": "/"}.get(update.operator, "+")
    return Arithmetic(operator, (update.fluent, update.amount))


def _widest(*digits: _Digits) -> _Digits:
    return _Digits(max(each.decimals for each in digits), max(each.size for each in digits))


def _digits(quantity: Quantity, known: dict[str, _Digits], precision: Precision) -> _Digits:
    if isinstance(quantity, Fluent):
        return known[quantity.function]
    if not isinstance(quantity, Arithmetic):
        enough = (n for n in range(_ENDLESS) if 10**n % quantity.denominator == 0)
        return _Digits(next(enough, _ENDLESS), max(quantity, -quantity))
    parts = [_digits(operand, known, precision) for operand in quantity.operands]
    if quantity.operator == "/" or not all(map(precision.holds, parts)):
        return _Digits(_ENDLESS)
    if quantity.operator == "*":
        return _Digits(sum(part.decimals for part in parts), prod(part.size for part in parts))
    return _Digits(max(part.decimals for part in parts), sum(part.size for part in parts))
