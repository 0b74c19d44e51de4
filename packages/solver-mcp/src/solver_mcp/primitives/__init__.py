"""The constraint types. A new one is one file, and one line here."""

from solver_mcp.primitives.all_different import AllDifferent
from solver_mcp.primitives.balance import Balance
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.cardinality import Cardinality
from solver_mcp.primitives.changed import Changed
from solver_mcp.primitives.consecutive import Consecutive
from solver_mcp.primitives.forbid import Forbid
from solver_mcp.primitives.group_count import GroupCount
from solver_mcp.primitives.group_sum import GroupSum
from solver_mcp.primitives.makespan import Makespan
from solver_mcp.primitives.objective import Objective
from solver_mcp.primitives.pair_rule import PairRule
from solver_mcp.primitives.precedence import Precedence
from solver_mcp.primitives.require import Require
from solver_mcp.primitives.running_sum import RunningSum
from solver_mcp.primitives.travel import Travel
from solver_mcp.primitives.unassigned import Unassigned
from solver_mcp.primitives.used_values import UsedValues

_ALL: list[type[Rule]] = [
    Require,
    Forbid,
    AllDifferent,
    PairRule,
    GroupCount,
    GroupSum,
    Cardinality,
    Balance,
    Objective,
    Consecutive,
    UsedValues,
    Unassigned,
    Changed,
    Travel,
    RunningSum,
    Precedence,
    Makespan,
]
PRIMITIVES = {primitive.name: primitive for primitive in _ALL}
