"""`explain_solution`, on the server's side."""

from anyio import to_thread

from mcp_shared.tools import Tool
from solver_mcp.runner import RUNNER
from solver_mcp.tools.calls import CHECK_SECONDS, last_answer
from solver_mcp.tools.explain_solution.schema import (
    EXPLAIN,
    ExplainArguments,
    ExplainRequest,
    ExplainResult,
)


async def _explain_solution(arguments: ExplainArguments) -> ExplainResult:
    top = 10 if arguments.top_n is None else min(max(1, arguments.top_n), 100)
    values, starts = arguments.read_moves()
    request = ExplainRequest(
        spec=await to_thread.run_sync(arguments.read_spec),
        solution=arguments.read_solution(),
        what_if=values,
        what_if_starts=starts,
        top=top,
    )
    return last_answer(await RUNNER.run(EXPLAIN, request, CHECK_SECONDS))


EXPLAIN_SOLUTION = Tool(
    "explain_solution",
    "Score any assignment, each constraint's worst matches first, and what moves would change.",
    ExplainArguments,
    ExplainResult,
    _explain_solution,
    read_only=True,
)
