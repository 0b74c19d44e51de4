"""`diagnose_infeasible`, on the server's side."""

from mcp_shared.settings import load_settings
from mcp_shared.tools import Tool
from solver_mcp.config import SolverSettings
from solver_mcp.runner import RUNNER
from solver_mcp.tools.arguments import SearchArguments
from solver_mcp.tools.calls import last_answer, prepare_search, searching
from solver_mcp.tools.diagnose_infeasible.schema import DIAGNOSE, DiagnoseRequest, DiagnoseResult


async def _diagnose_infeasible(arguments: SearchArguments) -> DiagnoseResult:
    spec, seconds, notes = await prepare_search(arguments, load_settings(SolverSettings))
    with searching():
        end = await RUNNER.run(DIAGNOSE, DiagnoseRequest(spec=spec), seconds)
    return last_answer(end).with_findings(*notes)


DIAGNOSE_INFEASIBLE = Tool(
    "diagnose_infeasible",
    "Why the hard rules cannot be met: a minimal conflict of rules and entities, the rules whose "
    "removal cures it, and repairs (one exception, one left open, a moved bound), each tried.",
    SearchArguments,
    DiagnoseResult,
    _diagnose_infeasible,
    read_only=True,
    searches=True,
)
