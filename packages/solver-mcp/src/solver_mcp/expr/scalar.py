"""Evaluating an expression for one set of bindings: a checked tree as nested closures."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, assert_never

from solver_mcp.expr.functions import FUNCTIONS
from solver_mcp.expr.operators import BINARY, concatenable, look_up
from solver_mcp.expr.order import Stop
from solver_mcp.expr.tree import (
    Access,
    Bindings,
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
from solver_mcp.expr.values import EvaluationError, Items, as_truth

Closure = Callable[[Bindings], Any]


def closure_of(node: Node, tables: dict[str, Any]) -> Closure:
    closure = _compile(node, tables)
    if node.slots:
        return closure
    try:
        constant = closure(())
    except EvaluationError:
        return closure  # it may stand in a branch that is never taken
    return lambda _: constant


def _compile(node: Node, tables: dict[str, Any]) -> Closure:
    if shortcut := _read_element(node):
        return shortcut
    if isinstance(node, Variable | OrderAccess):
        return _read_stop(node)
    return combine(node, [closure_of(operand, tables) for operand in node.operands], tables)


def combine(node: Node, operands: list[Closure], tables: dict[str, Any]) -> Closure:
    """The node's own operation, on operands from anywhere."""
    match node:
        case Constant(value=value):
            return lambda _: value
        case Name():
            return lambda _: tables
        case ListOf():
            return lambda bound: Items(item(bound) for item in operands)
        case Call(name="if"):
            test, then, otherwise = operands
            return lambda bound: then(bound) if as_truth(test(bound)) else otherwise(bound)
        case Call(name=name):
            compute = FUNCTIONS[name].compute
            return lambda bound: compute(*[argument(bound) for argument in operands])
        case Operation(symbol="&&" | "||" as symbol):
            return _short_circuit(operands, decisive=symbol == "||")
        case Operation(symbol="!"):
            return lambda bound: not as_truth(operands[0](bound))
        case Operation(symbol="-", operands=[_]):
            return _binary(BINARY["-"], lambda _: 0, *operands)
        case Operation(symbol="+"):
            return _binary(_plus(*node.operands), *operands)
        case Operation(symbol=symbol):
            return _binary(BINARY[symbol], *operands)
        case Access():
            return _binary(look_up, *operands)
        case Variable() | OrderAccess():
            return _read_stop(node)
        case _:
            assert_never(node)


def _read_element(node: Node) -> Closure | None:
    """`x.id` and `x.attrs.name` in one step, as most of any expression is made of them."""
    match node:
        case Access(operands=[Variable(slot=slot, may_be_null=False), Constant(value=str(member))]):
            index = int(slot)
            return lambda bound: bound[index][member]
        case Access(
            operands=[
                Access(operands=[Variable(slot=slot, may_be_null=False), Constant(value="attrs")]),
                Constant(value=str(name)),
            ]
        ):
            index = int(slot)
            return lambda bound: bound[index]["attrs"].get(name)
    return None


def _read_stop(node: Variable | OrderAccess) -> Closure:
    read = _read_order(node)
    if isinstance(node, OrderAccess) and not is_neighbour(node):
        return read
    return lambda bound: found.element if type(found := read(bound)) is Stop else found


def _read_order(node: Node) -> Closure:
    if isinstance(node, Variable):
        return itemgetter(int(node.slot))
    assert isinstance(node, OrderAccess)
    stop, member = _read_order(node.operands[0]), node.member
    return lambda bound: None if (found := stop(bound)) is None else getattr(found, member)


def _binary(apply: Callable[[Any, Any], Any], left: Closure, right: Closure) -> Closure:
    return lambda bound: apply(left(bound), right(bound))


def _short_circuit(operands: list[Closure], decisive: bool) -> Closure:
    def evaluate(bound: Bindings) -> bool:
        for operand in operands:
            if as_truth(operand(bound)) is decisive:
                return decisive
        return not decisive

    return evaluate


def _plus(left_node: Node, right_node: Node) -> Callable[[Any, Any], Any]:
    add = BINARY["+"]

    def spell(value: Any, node: Node) -> str:
        # Specs written for solver-mcp 1.0 rely on a literal or computed 1 being joined as "1.0".
        computed = type(value) is int and isinstance(node, Constant | Operation)
        return f"{value}.0" if computed else concatenable(value)

    def apply(left: Any, right: Any) -> Any:
        if type(left) is str or type(right) is str:
            return spell(left, left_node) + spell(right, right_node)
        return add(left, right)

    return apply
