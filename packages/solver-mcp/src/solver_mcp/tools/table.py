"""The tools, in the order in which they are listed."""

from typing import Any

from mcp_shared.tools import Tool
from solver_mcp.tools.diagnose_infeasible import DIAGNOSE_INFEASIBLE
from solver_mcp.tools.explain_solution import EXPLAIN_SOLUTION
from solver_mcp.tools.modeling_guide import MODELING_GUIDE
from solver_mcp.tools.solve import SOLVE
from solver_mcp.tools.validate_spec import VALIDATE_SPEC

TOOLS: list[Tool[Any, Any]] = [
    MODELING_GUIDE,
    VALIDATE_SPEC,
    SOLVE,
    EXPLAIN_SOLUTION,
    DIAGNOSE_INFEASIBLE,
]
