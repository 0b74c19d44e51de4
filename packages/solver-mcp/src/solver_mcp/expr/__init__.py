"""The expression language: parsed, checked against the spec's data, and compiled to closures."""

from solver_mcp.expr.expression import Expression, compile_expression
from solver_mcp.expr.kinds import Kind
from solver_mcp.expr.order import Known, Stop
from solver_mcp.expr.tree import ENTITIES, VALUES, Bindings, Element, Slot
from solver_mcp.expr.type_check import Scope
from solver_mcp.expr.vocabulary import Vocabulary

__all__ = [
    "ENTITIES",
    "VALUES",
    "Bindings",
    "Element",
    "Expression",
    "Kind",
    "Known",
    "Scope",
    "Slot",
    "Stop",
    "Vocabulary",
    "compile_expression",
]
