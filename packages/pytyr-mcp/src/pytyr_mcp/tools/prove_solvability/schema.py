"""What `prove_solvability` takes and gives."""

from mcp_shared.contract import Omittable
from pytyr_mcp.tools.arguments import SearchArguments, TaskArguments
from pytyr_mcp.tools.envelope import Envelope

DESCRIPTION = (
    "Decide whether a classical or numeric PDDL task has a plan. outcome: solved or optimal (the "
    "plan was replayed), unsolvable (proved; see reason), or unknown (a limit came first)."
)


class ProveArguments(SearchArguments, TaskArguments):
    pass


class ProveResult(Envelope):
    TOOL = "tyr.planning.prove_solvability"

    successful: bool = False
    solved: bool = False
    task_name: str | None = None
    task_status: str | None = None
    plan_length: int | None = None
    plan_cost: int | float | None = None
    plan: Omittable[str] = None
    reason: Omittable[str] = None
    output_dir: str | None = None
    summary_path: str | None = None
    summary_md_path: str | None = None
    task_path: str | None = None
