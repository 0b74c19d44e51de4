"""Order and time, on top of the canvas that says which value each entity has."""

from solver_mcp.engines.cpsat.order.arithmetic import Unencodable
from solver_mcp.engines.cpsat.order.bystanders import with_helpers
from solver_mcp.engines.cpsat.order.encoding import OrderEncoding, order_size
from solver_mcp.engines.cpsat.order.tactics import tactic_for

__all__ = ["OrderEncoding", "Unencodable", "order_size", "tactic_for", "with_helpers"]
