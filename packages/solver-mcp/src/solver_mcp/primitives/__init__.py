"""The constraint types. A new one is one folder, and its entry in the table here.

A folder's `lowering.py` restates its rules for the engines. Nothing else in the folder imports
that module or the model, so the checker shares no slip with them.
"""

from solver_mcp.primitives.activities.lags import Lag, LastEnd, StartTogether
from solver_mcp.primitives.activities.resources import Cumulative, NoOverlap
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.bounded import Cardinality, GroupCount, GroupSum
from solver_mcp.primitives.consecutive import Consecutive
from solver_mcp.primitives.groups.all_different import AllDifferent
from solver_mcp.primitives.groups.balance import Balance
from solver_mcp.primitives.groups.used_values import UsedValues
from solver_mcp.primitives.pair_rule import PairRule
from solver_mcp.primitives.per_entity import Changed, Forbid, Objective, Require, Unassigned
from solver_mcp.primitives.precedence import Precedence
from solver_mcp.primitives.routes import Makespan, RunningSum, Travel
from solver_mcp.primitives.synchronize import Synchronize
from solver_mcp.primitives.window import Window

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
    Window,
    UsedValues,
    Unassigned,
    Changed,
    Travel,
    RunningSum,
    Precedence,
    Synchronize,
    Makespan,
]
PRIMITIVES = {primitive.name: primitive for primitive in _ALL}
_TIMED: list[type[Rule]] = [Cumulative, NoOverlap, Lag, StartTogether, LastEnd]
SCHEDULE_PRIMITIVES = {primitive.name: primitive for primitive in _TIMED}
"""In a SCHEDULE, these take the place of any others of their names."""
