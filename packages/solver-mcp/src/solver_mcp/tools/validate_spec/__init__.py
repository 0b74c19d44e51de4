"""`validate_spec`, on the server's side."""

from anyio import to_thread

from mcp_shared.tools import Tool
from solver_mcp.runner import RUNNER
from solver_mcp.tools.arguments import SpecArguments
from solver_mcp.tools.calls import CHECK_SECONDS, last_answer
from solver_mcp.tools.validate_spec.schema import VALIDATE, ValidateResult


async def _validate_spec(arguments: SpecArguments) -> ValidateResult:
    spec = await to_thread.run_sync(arguments.read_spec)
    return last_answer(await RUNNER.run(VALIDATE, spec, CHECK_SECONDS))


VALIDATE_SPEC = Tool(
    "validate_spec",
    "Check a spec without solving it: all errors at once with fixes, and warnings for rules "
    "that can never fire or be met.",
    SpecArguments,
    ValidateResult,
    _validate_spec,
    read_only=True,
)
