"""Scope and type checks, made against the spec's own data before anything is evaluated.

An error is raised only where no data could make the operation work.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import chain
from typing import Any, NamedTuple, assert_never

from mcp_shared.contract import Severity, did_you_mean
from solver_mcp.expr.functions import FUNCTIONS
from solver_mcp.expr.kinds import Kind, kinds_of
from solver_mcp.expr.order import Known, why_unknown
from solver_mcp.expr.times import in_time_order, readings_of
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
from solver_mcp.expr.values import Items, text_of
from solver_mcp.expr.vocabulary import Vocabulary


class Scope(Enum):
    ENTITY = ("entity",)
    VALUE = ("value",)
    PLACEMENT = ("entity", "value")
    PAIR = ("a", "b", "entity", "value")
    LEG = ("a", "b", "value")


class Remark(NamedTuple):
    severity: Severity
    code: str
    position: int
    problem: str
    hint: str


class _Shape(NamedTuple):
    kinds: Kind
    samples: Sequence[Any] | None = None
    """All the data that it may be, where that is known."""
    others: Sequence[Any] = ()
    """Some that it may be, where `samples` is not known."""

    @property
    def seen(self) -> Sequence[Any]:
        return self.samples or self.others


_UNKNOWN = _Shape(Kind.ANY)
_CONTAINER = Kind.LIST | Kind.OBJECT


def check(
    tree: Node, scope: Scope, wanted: Kind, vocabulary: Vocabulary, known: Known
) -> list[Remark]:
    checker = _Checker(scope, vocabulary, known)
    shape = checker.need(tree, wanted, "this field")
    checker.compare_texts(tree, [tree], shape.samples or ())
    return checker.remarks


class _Checker:
    def __init__(self, scope: Scope, vocabulary: Vocabulary, known: Known) -> None:
        self._known = known
        self._on_leg = scope is Scope.LEG
        self._stops = vocabulary.entities
        if self._on_leg:
            self._stops = [*vocabulary.entities, *vocabulary.values]
        self.remarks: list[Remark] = []
        self._names = (*scope.value, "tables")
        self._vocabulary = vocabulary
        self._members: dict[tuple[int, str | None], tuple[Sequence[Any], _Shape]]
        self._members = vocabulary.checked

    def need(self, node: Node, wanted: Kind, user: str) -> _Shape:
        shape = self._shape(node)
        if not shape.kinds & wanted:
            hint = "Write if(condition, 1, 0)." if shape.kinds is Kind.BOOLEAN else ""
            hint = self._date_hint(shape) or hint
            self._error("type_error", node, f"{user} needs {wanted}, not {shape.kinds}", hint)
        return shape

    def compare_texts(self, node: Node, sources: Sequence[Node], data: Iterable[Any]) -> None:
        """Ids alone are exempt: whoever lists both "a" and "A" means two things."""
        if not all(map(_is_id, sources)) and (alike := _near_duplicates(data)):
            problem = f"the data holds both {alike[0]!r} and {alike[1]!r}, which are not equal"
            self._warn("similar_texts", node, problem, "Spell them alike if they mean the same.")

    def _shape(self, node: Node) -> _Shape:
        match node:
            case Constant(value=value):
                return _Shape(kinds_of([value]), others=[value])
            case Name(name="tables"):
                data = self._vocabulary
                return _Shape(Kind.OBJECT, data.checked.setdefault("tables", [data.tables]))
            case Variable(slot=Slot.A_VALUE) if "value" not in self._names:
                return self._unknown_name(node, "value")
            case Variable(name=name, slot=slot) if name in self._names:
                values = self._vocabulary.values
                return _Shape(Kind.OBJECT, self._stops if slot in ENTITIES else values)
            case Variable(name=name) | Name(name=name):
                return self._unknown_name(node, name)
            case OrderAccess():
                return self._order_access(node)
            case Call():
                return self._call(node)
            case Operation():
                return _Shape(self._operation(node))
            case ListOf():
                for item in node.operands:
                    self._passed_on(item)
                return _Shape(Kind.LIST)
            case Access():
                return self._access(*node.operands)
            case _:
                assert_never(node)

    def _unknown_name(self, node: Node, name: str) -> _Shape:
        available = f"This field can read {', '.join(self._names)}."
        if isinstance(node, Variable):
            return self._error("wrong_scope", node, f'"{name}" is not available here', available)
        if any(name in entity["attrs"] for entity in self._vocabulary.entities):
            available = f'Did you mean "{self._names[0]}.attrs.{name}"?'
        hint = did_you_mean(name, [*self._names, "true", "false", "null"])
        return self._error("unknown_name", node, f'"{name}" is not known', hint or available)

    def _passed_on(self, node: Node) -> _Shape:
        if isinstance(node, Variable) and node.slot in ENTITIES:
            hint = f"Read {node.name}.id or one of its attrs."
            return self._error("type_error", node, "a whole entity cannot stand here", hint)
        return self._shape(node)

    def _access(self, target: Node, key: Node) -> _Shape:
        owner = self.need(target, _CONTAINER | Kind.NULL, "reading a member")
        self.need(key, ~_CONTAINER, "a key")
        name = text_of(key.value) if isinstance(key, Constant) else None
        if not owner.samples or not owner.kinds & _CONTAINER:
            return _UNKNOWN
        if (isinstance(target, Variable) or is_neighbour(target)) and name not in ("id", "attrs"):
            return self._unknown_member(target, key, name)
        if name is not None and not owner.kinds & Kind.LIST:
            found = self._member(owner.samples, name)
            return found if found.samples else self._unknown_key(target, key, name, owner.samples)
        if name is not None and not name.isdigit() and not owner.kinds & Kind.OBJECT:
            hint = "Use x[0], len(x) or `item in x`."
            return self._error("type_error", key, f'a list has no member "{name}"', hint)
        found = self._member(owner.samples, None)
        return _Shape(found.kinds | Kind.NULL, found.samples) if found.samples else _UNKNOWN

    def _order_access(self, node: OrderAccess) -> _Shape:
        [target], member = node.operands, node.member
        if self._shape(target) is _UNKNOWN:
            return _UNKNOWN
        if member not in self._members_of(target):
            return self._unknown_member(target, node, member)
        if problem := why_unknown(node, self._known, on_leg=self._on_leg):
            hint = f'For an attribute, write "attrs.{member}". Put limits on times in a require.'
            return self._error("wrong_scope", node, problem, hint)
        if is_neighbour(node):
            return _Shape(Kind.OBJECT | Kind.NULL, self._vocabulary.entities)
        return _Shape(Kind.NUMBER | Kind.NULL)

    def _members_of(self, element: Node) -> list[str]:
        if isinstance(element, Variable) and element.slot not in ENTITIES:
            return ["id", "attrs", *(("start", "end") if self._vocabulary.is_sequence else ())]
        value = ["value"] if isinstance(element, Variable) else []
        value += ["start", "end"] * self._vocabulary.is_schedule
        return ["id", "attrs", *value, *(ORDER_MEMBERS if self._vocabulary.is_sequence else ())]

    def _member(self, owners: Sequence[Any], name: str | None) -> _Shape:
        """What `name`, or any key, holds. Remembered, as long expressions repeat themselves."""
        if (id(owners), name) not in self._members:
            if name is None:
                found = [child for owner in owners for child in _children(owner)]
                kinds = kinds_of(found)
            else:
                found = [each[name] for each in owners if type(each) is dict and name in each]
                kinds = kinds_of(found if len(found) == len(owners) else [*found, None])
            # Data that is null throughout says nothing of its type, and its use may be guarded.
            shape = _Shape(Kind.ANY if kinds is Kind.NULL else kinds, found)
            self._members[id(owners), name] = (owners, shape)
        return self._members[id(owners), name][1]

    def _unknown_member(self, target: Node, key: Node, name: str | None) -> _Shape:
        members = self._members_of(target)
        hint = did_you_mean(name or "", members) or f'Did you mean "attrs.{name or "NAME"}"?'
        if name in ORDER_MEMBERS and not self._vocabulary.is_sequence:
            hint += " Order needs the archetype SEQUENCE, and an entity's times that or SCHEDULE."
        return self._error("unknown_member", key, f"only {', '.join(members)} can follow", hint)

    def _unknown_key(self, target: Node, key: Node, name: str, owners: Sequence[Any]) -> _Shape:
        known = sorted({each for owner in owners if type(owner) is dict for each in owner})
        hint = did_you_mean(name, known) or f"Known: {', '.join(known[:12]) or 'none'}."
        match target:
            case Name():
                return self._error("unknown_table", key, f'there is no table "{name}"', hint)
            case Access(operands=[OrderAccess(), _]):
                return self._error("unknown_attr", key, f'no entity has "{name}"', hint)
            case Access(operands=[Variable(slot=slot), _]):
                owner = "entity" if slot in ENTITIES else "value"
                return self._error("unknown_attr", key, f'no {owner} has "{name}"', hint)
        self._warn("always_null", key, f'"{name}" is nowhere present, so it is always null', hint)
        return _UNKNOWN

    def _call(self, node: Call) -> _Shape:
        count = len(node.operands)
        if node.name == "if":
            if count != 3:
                return self._wrong_count(node, "if(condition, then, otherwise)")
            self.need(node.operands[0], Kind.BOOLEAN, "the condition of if")
            then, otherwise = map(self._passed_on, node.operands[1:])
            return _Shape(then.kinds | otherwise.kinds, others=[*then.seen, *otherwise.seen])
        if not (function := FUNCTIONS.get(node.name)):
            names = [*FUNCTIONS, "if"]
            hint = did_you_mean(node.name, names) or f"The functions are {', '.join(names)}."
            return self._error("unknown_function", node, f'"{node.name}" is no function', hint)
        if not function.accepts(count):
            return self._wrong_count(node, function.usage)
        shapes = [self.need(argument, function.takes, node.name) for argument in node.operands]
        if node.name == "minutes" and (hint := self._date_hint(*shapes)):
            problem = "minutes counts from 1970, and this spec's times from schedule.start"
            self._warn("mixed_clocks", node, problem, hint)
        if function.selects and all(each.kinds & (Kind.TEXT | Kind.LIST) for each in shapes):
            seen = [item for each in shapes for item in each.seen]
            return _Shape(Kind.NUMERIC | Kind.TEXT, others=seen)
        return _Shape(Kind.NUMBER)

    def _date_hint(self, *shapes: _Shape) -> str:
        texts = (x for shape in shapes for x in shape.seen[:20] if type(x) is str)
        dates = (x.has_date for text in texts for x in readings_of(text))
        return "Read a date with time(...)." if self._vocabulary.epoch and any(dates) else ""

    def _wrong_count(self, node: Call, usage: str) -> _Shape:
        problem = f"{node.name} cannot take {len(node.operands)} argument(s)"
        return self._error("type_error", node, problem, f"Write {usage}.")

    def _operation(self, node: Operation) -> Kind:
        symbol = node.symbol
        if symbol in ("&&", "||", "!", "-", "*", "/", "%"):
            logical = symbol in ("&&", "||", "!")
            for operand in node.operands:
                self.need(operand, Kind.BOOLEAN if logical else Kind.NUMERIC, symbol)
            return Kind.BOOLEAN if logical else Kind.NUMBER
        if symbol == "in":
            item = self._shape(node.operands[0])
            owner = self.need(node.operands[1], _CONTAINER | Kind.NULL, "the right side of `in`")
            if item.samples and owner.samples:
                held = (each for each in owner.samples if type(each) in (Items, dict))
                self.compare_texts(node, node.operands, chain(item.samples, *held))
            return Kind.BOOLEAN
        left, right = map(self._shape, node.operands)
        both = f"{left.kinds} and {right.kinds}"
        if symbol == "+":
            text = Kind.TEXT | Kind.NUMERAL if (left.kinds | right.kinds) & Kind.TEXT else Kind(0)
            kinds = text | (left.kinds & right.kinds & Kind.NUMBER)
            return kinds or self._error("type_error", node, f"{both} cannot be added").kinds
        if symbol in ("==", "!="):
            self._equality(node, left, right)
        elif not left.kinds & right.kinds & (Kind.NUMBER | Kind.TEXT | Kind.BOOLEAN):
            hint = "Compare two numbers or two texts; write x < y && y < z for a range."
            hint = self._date_hint(left, right) or hint
            self._error("type_error", node, f"{both} have no order", hint)
        elif left.kinds & right.kinds & Kind.TEXT:
            self._time_order(node, [*left.seen, *right.seen])
        return Kind.BOOLEAN

    def _time_order(self, node: Node, data: Sequence[Any]) -> None:
        """Two texts are ordered as times only if both are clock times, or both clear dates."""
        texts = list(dict.fromkeys(each for each in data if type(each) is str))
        time = next((x for x in texts if not x.isdigit() and readings_of(x)), None)
        if time and (odd := [x for x in (time, *texts) if not in_time_order((time, x))]):
            unclear = len(readings_of(odd[0])) > 1
            cause = "is an ambiguous date" if unclear else f"is not a time like {time!r}"
            hint = "Write all as 08:00, or all as 2027-03-01T08:00."
            self._warn(
                "ordered_as_text", node, f"{odd[0]!r} {cause}, so it is ordered as text", hint
            )

    def _equality(self, node: Operation, left: _Shape, right: _Shape) -> None:
        kinds = (left.kinds, right.kinds)
        if Kind.NULL not in kinds and not left.kinds & right.kinds & ~Kind.NULL:
            problem = f"{left.kinds} never equals {right.kinds}"
            self._warn("never_equal", node, problem, "Ids are text. Check the quotes.")
            return
        if left.samples and right.samples:
            self.compare_texts(node, node.operands, chain(left.samples, right.samples))
        for literal, data in zip(node.operands, (right.samples, left.samples), strict=True):
            match literal:
                case Constant(value=str(text)) if data and text not in data:
                    texts = {each for each in data[:1000] if type(each) is str}
                    problem = f'"{text}" occurs nowhere in the data it is compared with'
                    self._warn("never_equal", literal, problem, did_you_mean(text, sorted(texts)))

    def _error(self, code: str, node: Node, problem: str, hint: str = "") -> _Shape:
        self.remarks.append(Remark(Severity.ERROR, code, node.position, problem, hint))
        return _UNKNOWN

    def _warn(self, code: str, node: Node, problem: str, hint: str) -> None:
        self.remarks.append(Remark(Severity.WARNING, code, node.position, problem, hint))


def _near_duplicates(data: Iterable[Any]) -> tuple[str, str] | None:
    """Two texts that differ only in case, width, spacing or a final stop, or spell one time."""
    first: dict[object, str] = {}
    for text in dict.fromkeys(each for each in data if type(each) is str):
        plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".,;")
        time = readings_of(text) if ":" in text else ()
        if (other := first.setdefault(time or plain, text)) != text:
            return other, text
    return None


def _is_id(node: Node) -> bool:
    match node:
        case Access(operands=[Variable() | OrderAccess(), Constant(value="id")]):
            return True
    return False


def _children(owner: Any) -> Iterable[Any]:
    return owner.values() if type(owner) is dict else owner if type(owner) is Items else ()
