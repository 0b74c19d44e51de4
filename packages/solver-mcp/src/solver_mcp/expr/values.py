"""What expressions compute with: JSON data whose numbers are exact.

A number is an int or a Fraction. A float is only ever the infinity or NaN of a division by zero.
"""

import re
import reprlib
from collections.abc import Hashable
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

Number = int | Fraction
NUMBER_TYPES = frozenset({int, Fraction, float})
MAX_DIGITS = 40

_NUMERAL = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?\s*", re.ASCII)


class EvaluationError(Exception):
    """An operation met a value that it cannot take."""

    def __init__(self, problem: str, hint: str = "") -> None:
        super().__init__(problem)
        self.hint = hint


class Items(list[Any]):
    """A list that never changes, so that `in` can look it up in constant time."""

    @cached_property
    def keys(self) -> frozenset[Hashable]:
        return frozenset(map(key_of, self))


def simplest(number: Fraction) -> Number:
    return number.numerator if number.denominator == 1 else number


def read_number(text: str) -> Number:
    """Raises ValueError for what is no numeral, or would be costly to compute with."""
    if len(text) <= 2 * MAX_DIGITS and _NUMERAL.fullmatch(text):
        decimal = Decimal(text)
        if not decimal or -2 * MAX_DIGITS <= decimal.adjusted() < MAX_DIGITS:
            return simplest(Fraction(decimal))
    raise ValueError(f"{reprlib.repr(text)} is not a number of at most {MAX_DIGITS} digits")


def as_number(value: Any) -> Number:
    """A finite number. Text that spells one counts as one."""
    if type(value) is int or type(value) is Fraction:
        return value
    if type(value) is str:
        try:
            return read_number(value)
        except ValueError:
            pass
    hint = "Read a time with minutes(...)." if type(value) is str and ":" in value else ""
    raise EvaluationError(f"a number is needed, not {describe(value)}", hint)


def as_truth(value: Any) -> bool:
    if value is True or value is False:
        return value
    raise EvaluationError(f"true or false is needed, not {describe(value)}")


def key_of(value: Any) -> Hashable:
    """Equal for equal values only. To Python itself, true is 1."""
    kind = type(value)
    if kind is bool:
        return (bool, value)
    if kind is Items:
        return (list, tuple(map(key_of, value)))
    if kind is dict:
        return (dict, tuple((name, key_of(value[name])) for name in sorted(value)))
    if kind is float:
        raise EvaluationError(f"{describe(value)} cannot be compared")
    key: Hashable = value
    return key


def text_of_key(key: Any) -> str:
    if type(key) is not tuple:
        return text_of(key)
    kind, content = key
    if kind is list:
        return f"[{', '.join(map(text_of_key, content))}]"
    if kind is dict:
        return "{" + ", ".join(f"{name}: {text_of_key(each)}" for name, each in content) + "}"
    return text_of(content)


def text_of(value: Any) -> str:
    if value is None or type(value) is bool:
        return {None: "null", True: "true", False: "false"}[value]
    if type(value) is Fraction:
        return format(Decimal(value.numerator) / value.denominator, "f")
    return str(value)


def text_order(text: str) -> bytes:
    """Texts and ids are ordered by UTF-16 code unit."""
    return text.encode("utf-16-be", "surrogatepass")


def describe(value: Any) -> str:
    names = {Items: "a list", dict: "an object", float: "the result of a division by zero"}
    if type(value) is str:
        return f"the text {reprlib.repr(value)}"
    return names.get(type(value)) or text_of(value)
