"""A group and its total in the spec's own names: "Ada, week 2 has 48 hours"."""

from collections.abc import Hashable, Sequence

from solver_mcp.expr import Expression
from solver_mcp.expr.tree import Access, Constant, Node
from solver_mcp.expr.values import text_of, text_of_key
from solver_mcp.primitives.base import Tally


def attribute_name(expression: Expression | None) -> str:
    """`day` for `entity.attrs.day`, `room` for `value.attrs.room.id`; else nothing."""
    return _name(expression.tree) if expression else ""


def _name(node: Node) -> str:
    match node:
        case Access(operands=[owner, Constant(value="id")]):
            return _name(owner)
        case Access(operands=[_, Constant(value=str(name))]):
            return name
    return ""


def group_in_words(keys: Sequence[Expression], group: Sequence[Hashable]) -> str:
    def named(key: Expression, result: Hashable) -> str:
        if not key.slots:
            return "the whole"
        label = attribute_name(key) or ("" if isinstance(result, str) else "group")
        return f"{label} {text_of_key(result)}".strip()

    return ", ".join(map(named, keys, group))


def stretch_in_words(position: Expression | None, stretch: range) -> str:
    name = attribute_name(position) or "position"
    return (
        f"from {name} {stretch[0]} to {stretch[-1]}" if stretch[1:] else f"at {name} {stretch[0]}"
    )


def bound_in_words(tally: Tally) -> str:
    if tally.high is not None and tally.total > tally.high:
        return f" (the most allowed is {text_of(tally.high)})"
    return "" if tally.low is None else f" (the least allowed is {text_of(tally.low)})"
