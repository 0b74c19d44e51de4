"""`modeling_guide`, on the server's side."""

from mcp_shared.tools import Tool
from solver_mcp.runner import RUNNER
from solver_mcp.tools.calls import CHECK_SECONDS, last_answer
from solver_mcp.tools.modeling_guide.schema import GUIDE, GuideArguments, GuideRequest, GuideResult


async def _modeling_guide(arguments: GuideArguments) -> GuideResult:
    request = GuideRequest(topic=arguments.topic)
    return last_answer(await RUNNER.run(GUIDE, request, CHECK_SECONDS))


MODELING_GUIDE = Tool(
    "modeling_guide",
    "How to write a spec: every constraint type and the expression language. Read it first.",
    GuideArguments,
    GuideResult,
    _modeling_guide,
    read_only=True,
)
