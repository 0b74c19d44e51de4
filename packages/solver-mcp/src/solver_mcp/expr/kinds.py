"""The types that an expression may have."""

from collections.abc import Iterable
from enum import Flag, auto
from fractions import Fraction
from typing import Any

from solver_mcp.expr.values import Items


class Kind(Flag):
    NUMBER = auto()
    TEXT = auto()
    BOOLEAN = auto()
    LIST = auto()
    OBJECT = auto()
    NULL = auto()
    NUMERAL = auto()
    """Text that may spell a number. It always comes with TEXT."""

    NUMERIC = NUMBER | NUMERAL
    ANY = NUMBER | TEXT | BOOLEAN | LIST | OBJECT | NULL | NUMERAL

    def __str__(self) -> str:
        return " or ".join(name for kind, name in _NAMES.items() if kind & self)


_NAMES = {
    Kind.NUMBER: "a number",
    Kind.TEXT: "text",
    Kind.BOOLEAN: "true/false",
    Kind.LIST: "a list",
    Kind.OBJECT: "an object",
    Kind.NULL: "null",
}
_OF_TYPE = {
    int: Kind.NUMBER,
    Fraction: Kind.NUMBER,
    str: Kind.TEXT,
    bool: Kind.BOOLEAN,
    Items: Kind.LIST,
    dict: Kind.OBJECT,
    type(None): Kind.NULL,
}


def kinds_of(values: Iterable[Any]) -> Kind:
    values = list(values)
    kinds = Kind(0)
    for each in set(map(type, values)):
        kinds |= _OF_TYPE[each]
    if Kind.TEXT in kinds and any(type(each) is str and _starts_a_number(each) for each in values):
        kinds |= Kind.NUMERAL
    return kinds


def _starts_a_number(text: str) -> bool:
    return text.lstrip(" +-.")[:1].isdigit()
