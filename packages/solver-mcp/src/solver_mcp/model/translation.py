"""Expressions as formulas: what the data alone decides is tabulated, and the rest kept as it is."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar, assert_never

import numpy as np

from solver_mcp.expr import ENTITIES, VALUES, Expression, Slot, Vocabulary, vector
from solver_mcp.expr.functions import FUNCTIONS
from solver_mcp.expr.parser import parse
from solver_mcp.expr.rewriting import substituted
from solver_mcp.expr.tree import (
    Access,
    Call,
    Constant,
    ListOf,
    Name,
    Node,
    Operation,
    OrderAccess,
    Variable,
    is_neighbour,
)
from solver_mcp.expr.values import EvaluationError, Items, Number, as_number
from solver_mcp.expr.vector import Integers, Spread, Vectoriser, combinations_of
from solver_mcp.model import formulas
from solver_mcp.model.formulas import (
    FAILED,
    NULL,
    ONE,
    ZERO,
    Applied,
    Fact,
    Floats,
    Formula,
    Lookup,
    Reading,
    Untranslatable,
    Who,
    apply,
    constant,
    lookup_of,
)
from solver_mcp.model.tabulation import Table

_Cell = TypeVar("_Cell", bound=Hashable)

_FACTS = {"index": Fact.INDEX, "trip": Fact.TRIP, "start": Fact.START, "end": Fact.END}
_ON_TRUTHS = {"&&", "||", "!"}
_ORDERS = {"<", "<=", ">", ">="}
_TRANSLATED = {"if", "!=", *_ON_TRUTHS, *_ORDERS, *formulas.OPERATIONS}
_TRANSLATED |= {name for name, function in FUNCTIONS.items() if function.on_floats}
_FEW_ITEMS = 100
_FEW_CELLS = 400
"""Up to here the exact evaluation is quick, and it alone knows when a root is rational."""


class _Typed(NamedTuple):
    formula: Formula
    is_truth: bool


class Translator:
    """For one spec. `on_legs()` is for fields whose `a` and `b` may be a list's owner."""

    def __init__(self, data: Vocabulary) -> None:
        self.entities, self.values = len(data.entities), len(data.values)
        self.nobody = self.entities + self.values
        nodes: list[Any] = [*data.entities, *data.values, None]
        self._vectoriser = Vectoriser(nodes, nodes, data.tables)
        self._on_leg = False
        self.reloads = False
        self.resumes: Lookup | None = None
        """By value: no leg that is still to be decided begins before this."""
        self.start: Lookup | None = ZERO
        """None where lists leave when it suits."""
        self.travel: Formula = ZERO
        self.duration: Formula = ZERO
        """All these are set from the spec's `sequence`, nulls and all, before any rule's turn."""

    def on_legs(self) -> "Translator":
        other = copy(self)
        other._on_leg = True
        return other

    def number(self, expression: Expression | None) -> Formula:
        """No expression stands for 1."""
        return self._top(expression, is_truth=False)

    def truth(self, expression: Expression | None) -> Formula:
        """No expression stands for true."""
        return self._top(expression, is_truth=True)

    def by_value(self, numbers: Sequence[Number], who: Who = Who.A_VALUE) -> Lookup:
        code_of = {number: code for code, number in enumerate(dict.fromkeys(numbers))}
        classes = self._classes(who, np.array([code_of[each] for each in numbers]))
        return lookup_of(list(code_of), slice(None), {who: classes})

    def by_entity(self, numbers: Sequence[Number], who: Who = Who.A) -> Lookup:
        """On a leg, the values may follow the entities; else they have 0."""
        return self.by_value([*numbers, *[0] * (len(self._members(who)) - len(numbers))], who)

    def by_placement(self, table: Table[_Cell], read: Callable[[_Cell], Any]) -> Lookup:
        sides = {Who.A: table.rows.index, Who.A_VALUE: table.columns.index}
        classes = {who: self._classes(who, own) for who, own in sides.items()}
        return lookup_of(list(map(read, table.cells)), table.codes, classes)

    def same_value(self) -> Lookup:
        own = self._classes(Who.A_VALUE, np.arange(self.values))
        return Lookup(np.eye(self.values), {Who.A_VALUE: own, Who.B_VALUE: own}, 1)

    def is_owner(self, who: Who) -> Lookup:
        """Or nobody."""
        members = self._members(who)
        codes = (members >= self.entities).astype(np.int64)
        return Lookup(np.arange(codes.max() + 1.0), {who: self._classes(who, codes)}, 1)

    def is_null(self, formula: Formula) -> Formula:
        match formula:
            case Lookup() if np.isnan(formula.numbers).any():
                return Lookup(np.asarray(np.isnan(formula.numbers), float), formula.classes, 1)
            case Reading(who=who, fact=fact) if who > Who.B_VALUE or fact in (
                Fact.INDEX,
                Fact.TRIP,
            ):
                return self.is_owner(who)
            case Applied(symbol="if", operands=[test, *branches]):
                nulls = [self.is_null(branch) for branch in branches]
                if not all(isinstance(null, Lookup) and null.is_always(0) for null in nulls):
                    return apply("if", test, *nulls)
        return ZERO

    def _top(self, expression: Expression | None, *, is_truth: bool) -> Formula:
        if expression is None:
            return ONE
        try:
            typed = self._translate(expression.tree)
            if typed.is_truth is is_truth:
                return typed.formula
        except Untranslatable:
            if not _is_static(expression.tree):
                raise
        return self._tabulate(expression.tree, is_truth).formula

    def _translate(self, node: Node) -> _Typed:
        if isinstance(node, OrderAccess) and node.member in _FACTS:
            return _Typed(self._reading(self._who(node.operands[0]), _FACTS[node.member]), False)
        if not _is_static(node):
            return self._operation(node)
        if len(whos := self._whos(node)) > 1 and (len(whos) > 2 or self._size(node) > _FEW_CELLS):
            try:
                return self._operation(node)
            except Untranslatable:
                pass
        return self._tabulate(node)

    def _reading(self, who: Who, fact: Fact) -> Formula:
        if who in (Who.A_VALUE, Who.B_VALUE) and fact is Fact.START and self.start:
            classes = dict(zip([Who(who)], self.start.classes.values(), strict=False))
            return replace(self.start, classes=classes)
        if fact is Fact.TRIP and not self.reloads:
            owners = self.is_owner(who)
            return replace(owners, numbers=np.where(owners.numbers, NULL, 0))
        if self._on_leg and self.resumes and (who, fact) == (Who.A, Fact.END):
            return apply("max", Reading(who, fact), self.resumes)
        return Reading(who, fact)

    def _operation(self, node: Node) -> _Typed:
        match node:
            case Call(name=symbol) if (function := FUNCTIONS.get(symbol)) and function.definition:
                arguments = dict(zip(function.parameters, node.operands, strict=True))
                return self._operation(substituted(parse(function.definition), arguments))
            case Call(name=symbol) | Operation(symbol=symbol):
                pass
            case Access(operands=[table, key]) if _is_static(table) and not _is_static(key):
                return self._item(table, key)
            case Access() | OrderAccess() | ListOf() | Constant() | Variable() | Name():
                raise Untranslatable("it looks something up by order or time")
            case _:
                assert_never(node)
        if symbol not in _TRANSLATED:
            raise Untranslatable(f"`{symbol}` is applied to order or time")
        if symbol in ("==", "!="):
            same = self._equality(node)
            return _Typed(same if symbol == "==" else apply("!", same), True)
        operands = [self._translate(operand) for operand in node.operands]
        parts, kinds = [x.formula for x in operands], [x.is_truth for x in operands]
        if symbol == "if":
            known = {x.is_truth for x in operands[1:] if not _is_always_null(x.formula)}
            if kinds[0] and len(known) < 2:
                return _Typed(apply("if", *parts), True in known)
        elif symbol in _ON_TRUTHS and all(kinds):
            return _Typed(apply(symbol, *parts), True)
        elif symbol not in _ON_TRUTHS and not any(kinds):
            return _Typed(self._arithmetic(node, symbol, parts), symbol in _ORDERS)
        raise Untranslatable("it mixes numbers with truths")

    def _item(self, table: Node, key: Node) -> _Typed:
        """Of a short list, or an object keyed by whole numbers, such as a factor by the hour."""
        tree, slots = self._in_slots(table)
        axes = dict(zip(slots.values(), np.ix_(*map(self._members, slots)), strict=True))
        held = [x for x in self._vectoriser.spread(tree, axes).cells if type(x) in (Items, dict)]
        names = {str(y) for x in held for y in (x if type(x) is dict else range(len(x)))}
        place = self._translate(key)
        if place.is_truth or not 0 < len(names) <= _FEW_ITEMS or not all(map(str.isdecimal, names)):
            raise Untranslatable("it looks something up by order or time")
        found: Formula = lookup_of([NULL], 0, {})
        for number in sorted({int(name) for name in names}, reverse=True):
            item = self._translate(Access(0, (table, Constant(0, (), number))))
            found = apply("if", apply("==", place.formula, constant(number)), item.formula, found)
        return _Typed(found, item.is_truth)

    def _arithmetic(self, node: Node, symbol: str, parts: list[Formula]) -> Formula:
        by_zero = symbol == "/" and isinstance(parts[1], Lookup) and not parts[1].numbers.all()
        if (symbol == "%" or by_zero) and _is_static(node):
            raise Untranslatable("it is not computed exactly in floats")
        match symbol, parts:
            case "-", [only]:
                return apply("-", ZERO, only)
            case ">" | ">=", [left, right]:
                return self._step(node, symbol.replace(">", "<"), right, left)
            case "<" | "<=" | "floor", _:
                return self._step(node, symbol, *parts)
        result = apply(symbol, *parts)
        if symbol not in formulas.OPERATIONS and not isinstance(result, Lookup):
            raise Untranslatable(f"`{symbol}` is applied to order or time")
        return result

    def _equality(self, node: Node) -> Formula:
        left, right = map(self._translate, node.operands)
        nulls = self.is_null(left.formula), self.is_null(right.formula)
        for one, other in ((0, 1), (1, 0)):
            if isinstance(literal := node.operands[one], Constant) and literal.value is None:
                return nulls[other]
        if left.is_truth is not right.is_truth:
            raise Untranslatable("it mixes numbers with truths")
        same = self._step(Operation(0, node.operands, "=="), "==", left.formula, right.formula)
        return apply("if", apply("||", *nulls), apply("&&", *nulls), same)

    def _step(self, node: Node, symbol: str, *parts: Formula) -> Formula:
        def exactly(nodes: Mapping[Who, Integers]) -> Floats:
            tree, slots = self._in_slots(node)
            codes, cells = self._vectoriser.spread(tree, {slots[x]: nodes[x] for x in slots})
            return np.take(np.array([_as_cell(cell, None) for cell in cells], float), codes)

        tables = [part for part in parts if isinstance(part, Lookup)]
        is_known = len(tables) == len(parts) and _is_static(node)
        settled = formulas.settle(symbol, tables, exactly) if is_known else None
        return settled or apply(symbol, *parts)

    def _tabulate(self, node: Node, is_truth: bool | None = None) -> _Typed:
        """By the direct evaluator's own operations. `is_truth` is the type asked for, if any."""
        tree, slots = self._in_slots(node)
        classes = {who: self._classify(tree, who, slot) for who, slot in slots.items()}
        examples = [formulas.examples_of(own) for own in classes.values()]
        if math.prod(shape := tuple(map(len, examples))) > formulas.MAX_CELLS:
            raise Untranslatable("its table of numbers would be too large")
        axes = dict(zip(slots.values(), np.ix_(*examples), strict=True))
        codes, cells = self._vectoriser.spread(tree, axes)
        used, codes = np.unique(np.broadcast_to(codes, shape), return_inverse=True)
        cells = [cells[code] for code in used.tolist()]
        kinds = {type(cell) for cell in cells} - {type(None), type}
        if is_truth is None and not (kinds <= {int, Fraction} or kinds == {bool}):
            raise Untranslatable("it joins order or time with text or lists")
        table = lookup_of([_as_cell(x, is_truth) for x in cells], codes.reshape(shape), classes)
        return _Typed(table, kinds == {bool})

    def _size(self, node: Node) -> int:
        tree, slots = self._in_slots(node)
        return math.prod(int(self._classify(tree, *each).max()) + 1 for each in slots.items())

    def _classify(self, tree: Node, who: Who, slot: Slot) -> Integers:
        axes = {slot: self._members(who)}
        parts = tree.largest_parts_over(frozenset(axes))
        spreads: Iterator[Spread] = (self._vectoriser.spread(part, axes) for part in parts)
        return self._classes(who, combinations_of(spreads, axes[slot].shape)[1])

    def _members(self, who: Who) -> Integers:
        if who in (Who.A_VALUE, Who.B_VALUE):
            return np.arange(self.entities, self.nobody)
        if who > Who.B_VALUE:
            return np.append(np.arange(self.entities), self.nobody)
        return np.arange(self.nobody if self._on_leg else self.entities)

    def _classes(self, who: Who, of_members: Integers) -> Integers:
        classes = np.full(self.nobody + 1, -1)
        classes[self._members(who)] = of_members
        return classes

    def _who(self, node: Node) -> Who:
        if isinstance(node, Variable):
            return Who.A_VALUE if self._on_leg and node.slot in VALUES else Who(node.slot)
        match node:
            case OrderAccess(operands=[Variable(slot=slot)], member=member):
                return Who(Who.A_PREVIOUS + slot + (member == "next"))
        raise Untranslatable("it reads a neighbour's neighbour")

    def _whos(self, node: Node) -> set[Who]:
        if isinstance(node, Variable) or is_neighbour(node):
            return {self._who(node)}
        return set().union(*map(self._whos, node.operands))

    def _in_slots(self, node: Node) -> tuple[Node, dict[Who, Slot]]:
        """The tree with a variable for each node that it reads. Here any slot holds any node."""
        if len(whos := sorted(self._whos(node))) > len(ENTITIES | VALUES):
            raise Untranslatable("it reads too many entities at once")
        slots = dict(zip(whos, Slot, strict=False))

        def rename(part: Node) -> Node:
            if isinstance(part, Variable) or is_neighbour(part):
                return Variable(0, (), "", slots[self._who(part)], may_be_null=True)
            return replace(part, operands=tuple(map(rename, part.operands)))

        return rename(node), slots


def _is_static(node: Node) -> bool:
    return node.order_members.isdisjoint(_FACTS)


def _is_always_null(formula: Formula) -> bool:
    return isinstance(formula, Lookup) and bool(np.isnan(formula.numbers).all())


def _as_cell(cell: Any, is_truth: bool | None) -> Any:
    if cell is None:
        return NULL
    if cell is vector.FAILED or (is_truth is not None and is_truth is not (type(cell) is bool)):
        return FAILED
    try:
        return int(cell) if type(cell) is bool else as_number(cell)
    except EvaluationError:
        return FAILED
