"""What each binary operator, and indexing, does to values."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from solver_mcp.expr.times import in_time_order
from solver_mcp.expr.values import (
    NUMBER_TYPES,
    EvaluationError,
    Items,
    as_number,
    describe,
    key_of,
    simplest,
    text_of,
    text_order,
)

Binary = Callable[[Any, Any], Any]


def look_up(target: Any, key: Any) -> Any:
    if type(target) is dict:
        return target.get(key if type(key) is str else _object_key(key))
    if target is None or (key is None and type(target) is Items):
        return None
    if type(target) is Items:
        index = key if type(key) is int else as_number(key)
        return target[index] if type(index) is int and 0 <= index < len(target) else None
    raise EvaluationError(f"{describe(target)} has no member {text_of(key)!r}")


def concatenable(value: Any) -> str:
    if type(value) in (Items, dict, float):
        raise EvaluationError(f"{describe(value)} cannot be joined to text")
    return text_of(value)


def _object_key(key: Any) -> str | None:
    if type(key) in (Items, dict, float):
        raise EvaluationError(f"{describe(key)} cannot be a key")
    return None if key is None else text_of(key)


def _contains(item: Any, collection: Any) -> bool:
    if type(collection) is Items:
        return (item if type(item) is str else key_of(item)) in collection.keys
    if type(collection) is dict:
        return (item if type(item) is str else _object_key(item)) in collection
    if collection is None:
        return False
    raise EvaluationError(f"`in` needs a list or an object, not {describe(collection)}")


def _equal(left: Any, right: Any) -> bool:
    if type(left) is type(right) and type(left) in (str, int):
        return bool(left == right)
    if left is None or right is None:
        return left is right
    return key_of(left) == key_of(right)


def _ordering(compare: Binary) -> Binary:
    def apply(left: Any, right: Any) -> Any:
        kind, other = type(left), type(right)
        if (kind in NUMBER_TYPES and other in NUMBER_TYPES) or kind is other is bool:
            return compare(left, right)
        if kind is other is str:
            return compare(*(in_time_order((left, right)) or map(text_order, (left, right))))
        raise EvaluationError(f"{describe(left)} and {describe(right)} have no order")

    return apply


def _arithmetic(compute: Binary) -> Binary:
    def apply(left: Any, right: Any) -> Any:
        result = compute(
            left if type(left) in NUMBER_TYPES else as_number(left),
            right if type(right) in NUMBER_TYPES else as_number(right),
        )
        if type(result) is int or (type(result) is float and not math.isfinite(result)):
            return result
        return simplest(Fraction(result))

    return apply


def _divide(left: Any, right: Any) -> Any:
    if right == 0:
        return math.inf if left > 0 else -math.inf if left < 0 else math.nan
    return Fraction(left, right) if type(left) is type(right) is int else left / right


def _remainder(left: Any, right: Any) -> Any:
    if right == 0:
        return math.nan
    size = abs(left) % abs(right)
    return -size if left < 0 else size


BINARY: dict[str, Binary] = {
    "==": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "in": _contains,
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(_divide),
    "%": _arithmetic(_remainder),
}
