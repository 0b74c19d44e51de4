"""Order and time, on top of the variables that say which value each entity has."""

from solver_mcp.engines.cpsat.order.arithmetic import Unencodable
from solver_mcp.engines.cpsat.order.encoding import OrderEncoding, order_size
from solver_mcp.engines.cpsat.order.relevance import relevant_entities
from solver_mcp.engines.cpsat.order.tuning import tuning_for

__all__ = ["OrderEncoding", "Unencodable", "order_size", "relevant_entities", "tuning_for"]
