"""Order and time, on top of the canvas that says which value each entity has."""

from solver_mcp.engines.cpsat.order.arithmetic import Unencodable
from solver_mcp.engines.cpsat.order.encoding import OrderEncoding, order_size
from solver_mcp.engines.cpsat.order.needs import needs_of

__all__ = ["OrderEncoding", "Unencodable", "needs_of", "order_size"]
