"""The syntax tree, and the variables that it is evaluated over."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from typing import Any, cast

Element = dict[str, Any]
"""An entity or a value: `id` and `attrs`."""

Bindings = tuple[Any, ...]
"""One Element for each Slot in use, or None where the expression does not read it."""


class Slot(IntEnum):
    """`entity` and `value` are `a` and `a.value` by other names."""

    A = 0
    A_VALUE = 1
    B = 2
    B_VALUE = 3


ENTITIES = frozenset({Slot.A, Slot.B})
VALUES = frozenset({Slot.A_VALUE, Slot.B_VALUE})
NEIGHBOURS = {"previous": -1, "next": 1}
ORDER_MEMBERS = ("index", "trip", *NEIGHBOURS, "start", "end")


@dataclass(frozen=True, eq=False)
class _Node:
    position: int
    operands: tuple["Node", ...]

    @cached_property
    def height(self) -> int:
        return 1 + max((operand.height for operand in self.operands), default=0)

    @cached_property
    def slots(self) -> frozenset[Slot]:
        """What it depends on. Order and time follow from where everything stands."""
        return frozenset(Slot) if self.order_members else self.variables

    @cached_property
    def variables(self) -> frozenset[Slot]:
        own = [self.slot] if isinstance(self, Variable) else []
        return frozenset(own).union(*(operand.variables for operand in self.operands))

    @cached_property
    def order_members(self) -> frozenset[str]:
        own = [self.member] if isinstance(self, OrderAccess) else []
        return frozenset(own).union(*(operand.order_members for operand in self.operands))

    @cached_property
    def structure(self) -> Hashable:
        """Equal for trees that differ only in where they stand."""
        own = [repr(getattr(self, each.name)) for each in fields(self)[2:]]
        return type(self).__name__, *own, *(operand.structure for operand in self.operands)

    def walk(self) -> Iterator["Node"]:
        yield cast("Node", self)
        for operand in self.operands:
            yield from operand.walk()

    def largest_parts_over(self, slots: frozenset[Slot]) -> Iterator["Node"]:
        """The outermost subtrees that read some of `slots`, and nothing else."""
        if self.slots and self.slots <= slots:
            yield cast("Node", self)
        else:
            for operand in self.operands:
                yield from operand.largest_parts_over(slots)


@dataclass(frozen=True, eq=False)
class Constant(_Node):
    value: Any


@dataclass(frozen=True, eq=False)
class Variable(_Node):
    name: str
    slot: Slot
    may_be_null: bool = False


@dataclass(frozen=True, eq=False)
class Name(_Node):
    """`tables`, or a mistake."""

    name: str


class Access(_Node):
    """`x.key` or `x[key]`."""


@dataclass(frozen=True, eq=False)
class OrderAccess(_Node):
    """One of the ORDER_MEMBERS, read from its one operand."""

    member: str


class ListOf(_Node):
    """`[x, y]`."""


@dataclass(frozen=True, eq=False)
class Operation(_Node):
    """`&&` and `||` take any number of operands, so that a long chain stays shallow."""

    symbol: str


@dataclass(frozen=True, eq=False)
class Call(_Node):
    name: str


Node = Constant | Variable | Name | Access | OrderAccess | ListOf | Operation | Call


def is_neighbour(node: Node) -> bool:
    return isinstance(node, OrderAccess) and node.member in NEIGHBOURS


def is_trip(node: Node) -> bool:
    is_member = isinstance(node, OrderAccess) and node.member == "trip"
    return is_member and isinstance(node.operands[0], Variable)


def is_value_id(node: Node) -> bool:
    match node:
        case Access(operands=[Variable(slot=Slot.A_VALUE), Constant(value="id")]):
            return True
    return False
