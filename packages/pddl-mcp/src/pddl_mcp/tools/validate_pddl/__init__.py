"""`validate_pddl`: every fault in a domain and problem."""

from mcp_shared.tools import Tool
from pddl_mcp.config import load_config
from pddl_mcp.runner import RUNNER
from pddl_mcp.tools.common import (
    PddlFiles,
)
from pddl_mcp.tools.validate_pddl.schema import CHECK_PDDL, PddlCheck, PddlRequest


async def validate_pddl(arguments: PddlFiles) -> PddlCheck:
    texts = arguments.texts("domain", "problem", optional=("problem",))
    request = PddlRequest(domain=texts["domain"], problem=texts.get("problem") or None)
    return (
        await RUNNER.run(CHECK_PDDL, request, load_config().default_time_limit)
    ).require_answer()


VALIDATE_PDDL = Tool(
    "validate_pddl",
    "Check a PDDL domain, and optionally a problem, without searching. Gives every fault and "
    "likely slip at once, with line, column and a fix.",
    PddlFiles,
    PddlCheck,
    validate_pddl,
    read_only=True,
)
