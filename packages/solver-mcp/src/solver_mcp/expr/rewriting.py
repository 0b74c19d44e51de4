"""Taking trees apart, to find the structure that makes grounding cheap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from solver_mcp.expr.tree import Call, Constant, Name, Node, Operation, Slot, Variable


def chain(node: Node, symbol: str) -> Iterator[Node]:
    """The operands of `x && y && z`, or of another operator, however they are bracketed."""
    if isinstance(node, Operation) and node.symbol == symbol:
        for operand in node.operands:
            yield from chain(operand, symbol)
    else:
        yield node


def turned(node: Node) -> Node:
    if isinstance(node, Variable):
        return replace(node, slot=Slot((node.slot + 2) % len(Slot)))
    return replace(node, operands=tuple(map(turned, node.operands)))


def substituted(node: Node, arguments: Mapping[str, Node]) -> Node:
    if isinstance(node, Name):
        return arguments[node.name]
    return replace(node, operands=tuple(substituted(x, arguments) for x in node.operands))


def with_arguments(node: Node, function: str, more: Sequence[Any]) -> Node:
    """These constants are added to each call of the function."""
    operands = [with_arguments(each, function, more) for each in node.operands]
    if isinstance(node, Call) and node.name == function:
        operands += [Constant(node.position, (), each) for each in more]
    return replace(node, operands=tuple(operands))


def as_products(
    node: Node, one: frozenset[Slot], other: frozenset[Slot]
) -> list[tuple[Node, Node]]:
    products = []
    for summand in chain(node, "+"):
        factors = list(chain(summand, "*"))
        left = [factor for factor in factors if factor.slots <= one]
        right = [factor for factor in factors if factor.slots and factor.slots <= other]
        if len(left) + len(right) < len(factors) or len(factors) == 1:  # + alone may join texts
            return []
        products.append((_product(left), _product(right)))
    return products


def _product(factors: list[Node]) -> Node:
    one: Node = Constant(0, (), 1)
    return reduce(lambda left, right: Operation(0, (left, right), "*"), factors, one)
