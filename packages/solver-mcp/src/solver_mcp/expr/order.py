"""What SEQUENCE adds to entities and values, and which of it a field may read."""

from enum import Enum, auto
from typing import Any

from solver_mcp.expr.tree import NEIGHBOURS, VALUES, Element, Node, OrderAccess, Slot, Variable
from solver_mcp.expr.values import Number


class Stop(dict[str, Any]):
    """An entity at its place in a list, or the list's owner. As a dict it is just the element."""

    __slots__ = ("element", "end", "index", "next", "previous", "start", "trip")

    def __init__(self, element: Element, index: int | None = None, time: Number = 0) -> None:
        super().__init__(element)
        self.element = element
        self.index = index
        self.trip = None if index is None else 0
        self.previous: Stop | None = None
        self.next: Stop | None = None
        self.start = self.end = time


class Known(Enum):
    """What has been settled when a field is evaluated."""

    DATA = auto()
    EARLIER_STOPS = auto()
    OWN_START = auto()
    ALL = auto()


def why_unknown(node: OrderAccess, known: Known, *, on_leg: bool) -> str | None:
    if known is Known.DATA:
        return "this field cannot depend on order or time"
    if known is Known.ALL or node.member not in ("start", "end"):
        return None
    slot, steps = origin(node.operands[0])
    if slot in VALUES:
        settled = node.member == "start"
    else:
        ahead = steps - (on_leg and slot is Slot.A)
        settled = ahead < 0 or (not ahead and known is Known.OWN_START and node.member == "start")
    return None if settled else f'this "{node.member}" itself follows from this field'


def origin(node: Node) -> tuple[Slot, int]:
    """The variable that a chain of `previous` and `next` starts at, and how far ahead it ends."""
    if isinstance(node, Variable):
        return node.slot, 0
    assert isinstance(node, OrderAccess)
    slot, steps = origin(node.operands[0])
    return slot, steps + NEIGHBOURS[node.member]


def reads_ahead(node: Node) -> bool:
    """Whether it may change when stops are appended to the list."""
    if isinstance(node, OrderAccess):
        of_list = origin(node.operands[0])[0] in VALUES
        if node.member == "next" or (of_list and node.member == "end"):
            return True
    return any(map(reads_ahead, node.operands))
