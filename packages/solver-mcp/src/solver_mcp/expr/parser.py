"""Text to tree, by precedence climbing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from solver_mcp.expr.tree import (
    ENTITIES,
    ORDER_MEMBERS,
    Access,
    Call,
    Constant,
    ListOf,
    Name,
    Node,
    Operation,
    OrderAccess,
    Slot,
    Variable,
    is_neighbour,
)
from solver_mcp.expr.values import read_number

MAX_LENGTH = 100_000
MAX_NESTING = 100

_TOKEN = re.compile(
    r"""(?P<number>[0-9]+(?:\.[0-9]+)?)
      | (?P<word>[^\W\d]\w*)
      | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<symbol>&&|\|\||[=!<>]=|\S)""",
    re.VERBOSE | re.DOTALL,
)
_TIERS = ("||", "&&", "== !=", "< <= > >= in", "+ -", "* / %")
_PRECEDENCE = {symbol: rank for rank, tier in enumerate(_TIERS) for symbol in tier.split()}
_SYNONYMS = {"and": "&&", "or": "||"}
_CONSTANTS = {"true": True, "false": False, "null": None, "group": None}
_SLOTS = {"entity": Slot.A, "value": Slot.A_VALUE, "a": Slot.A, "b": Slot.B}
_ESCAPES = {'"': '"', "'": "'", "\\": "\\", "/": "/", "n": "\n", "r": "\r", "t": "\t"}
_HINTS = {
    "=": "Compare with ==.",
    "&": "Write && for and.",
    "|": "Write || for or.",
    "not": "Negate with !(...).",
    "?": "Write if(condition, then, otherwise).",
    ":": "Write a time as minutes('08:00').",
    ".": "Write a digit on both sides of a decimal point.",
    **dict.fromkeys("^*", "There is no power operator: write x * x."),
    **dict.fromkeys("\"'", "Close the quote."),
    **dict.fromkeys("\u2018\u2019\u201c\u201d", "Use straight quotes."),
}


class ParseError(Exception):
    def __init__(self, position: int, problem: str, hint: str = "") -> None:
        super().__init__(problem)
        self.position = position
        self.hint = hint


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse(source: str) -> Node:
    if len(source) > MAX_LENGTH:
        problem = f"the expression is longer than {MAX_LENGTH:,} characters"
        raise ParseError(MAX_LENGTH, problem, "Move the data into attrs or tables, and use `in`.")
    parser = _Parser(source)
    tree = parser.expression()
    parser.expect("", "an operator or the end")
    return tree


def _tokens(source: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(source):
        yield _Token(match.lastgroup or "", match.group(), match.start())
    yield _Token("end", "", len(source))


class _Parser:
    def __init__(self, source: str) -> None:
        self._tokens = _tokens(source)
        self._next = next(self._tokens)
        self._depth = 0

    def expression(self, loosest: int = 0) -> Node:
        left = self._unary()
        while _PRECEDENCE.get(symbol := self._operator(), -1) >= loosest:
            position = self._take().position
            operands = [left, self._nested(_PRECEDENCE[symbol] + 1)]
            while symbol in ("&&", "||") and self._operator() == symbol:
                self._take()
                operands.append(self._nested(_PRECEDENCE[symbol] + 1))
            left = _shallow(Operation(position, tuple(operands), symbol))
        return left

    def expect(self, text: str, wanted: str) -> None:
        if self._next.text != text:
            raise self._unexpected(wanted)
        self._take()

    def _nested(self, loosest: int = 0) -> Node:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise _too_deep(self._next.position)
        node = self.expression(loosest)
        self._depth -= 1
        return node

    def _unary(self) -> Node:
        if self._next.text in ("!", "-"):
            sign = self._take()
            return _shallow(Operation(sign.position, (self._nested(len(_TIERS)),), sign.text))
        node = self._primary()
        while self._next.text in (".", "["):
            if self._take().text == "[":
                key = self._nested()
                self.expect("]", '"]"')
            elif self._next.kind == "word":
                key = Constant(self._next.position, (), self._take().text)
            else:
                raise self._unexpected("a name", "Write x[0] or x['a name'] for other keys.")
            node = _shallow(_access(node, key))
        return node

    def _primary(self) -> Node:
        kind, text, position = self._next
        if text == "not" or (kind in ("symbol", "end") and text not in ("(", "[")):
            raise self._unexpected("a value")
        self._take()
        if kind == "number":
            try:
                return Constant(position, (), read_number(text))
            except ValueError as fault:
                raise ParseError(position, str(fault)) from None
        if kind == "text":
            return Constant(position, (), _unquote(text, position))
        if text == "(":
            inner = self._nested()
            self.expect(")", '")"')
            return inner
        if text == "[":
            return _shallow(ListOf(position, self._list_until("]")))
        if self._next.text == "(":
            self._take()
            return _shallow(Call(position, self._list_until(")"), text))
        if text in _CONSTANTS:
            return Constant(position, (), _CONSTANTS[text])
        if text in _SLOTS:
            return Variable(position, (), text, _SLOTS[text])
        return Name(position, (), text)

    def _list_until(self, closer: str) -> tuple[Node, ...]:
        items: list[Node] = []
        while self._next.text != closer:
            if items:
                self.expect(",", f'"," or "{closer}"')
            items.append(self._nested())
        self._take()
        return tuple(items)

    def _operator(self) -> str:
        return _SYNONYMS.get(self._next.text, self._next.text)

    def _take(self) -> _Token:
        taken, self._next = self._next, next(self._tokens, self._next)
        return taken

    def _unexpected(self, wanted: str, hint: str = "") -> ParseError:
        _, text, position = self._next
        found = repr(text[:20]) if text else "the end"
        return ParseError(
            position, f"expected {wanted}, found {found}", hint or _HINTS.get(text, "")
        )


def _access(target: Node, key: Node) -> Node:
    """An entity's `value` is a variable of its own, so that dependence on it is plain to see."""
    if isinstance(target, Variable) and target.slot in ENTITIES and isinstance(key, Constant):
        if key.value == "value":
            return Variable(target.position, (), target.name, Slot(target.slot + 1))
        if key.value == "element":
            return target
    is_element = isinstance(target, Variable) or is_neighbour(target)
    if is_element and isinstance(key, Constant) and key.value in ORDER_MEMBERS:
        return OrderAccess(key.position, (target,), key.value)
    return Access(key.position, (target, key))


def _unquote(quoted: str, position: int) -> str:
    def unescape(match: re.Match[str]) -> str:
        if match[1] not in _ESCAPES:
            hint = "Write \\\\ for a backslash."
            raise ParseError(position + 1 + match.start(), f"unknown escape {match[0]!r}", hint)
        return _ESCAPES[match[1]]

    return re.sub(r"\\(.)", unescape, quoted[1:-1], flags=re.DOTALL)


def _shallow(node: Node) -> Node:
    if node.height > MAX_NESTING:
        raise _too_deep(node.position)
    return node


def _too_deep(position: int) -> ParseError:
    problem = f"the expression is nested more than {MAX_NESTING} deep"
    return ParseError(position, problem, "Split the rule, or move the data into tables.")
