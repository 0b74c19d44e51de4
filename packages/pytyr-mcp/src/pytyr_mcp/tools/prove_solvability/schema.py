"""What `prove_solvability` takes and gives."""

from pydantic import Field

from mcp_shared.contract import Omittable
from mcp_shared.tools import Arguments
from pytyr_mcp.tools.envelope import Envelope

DESCRIPTION = (
    "Decide whether a classical or numeric PDDL task has a plan. outcome: solved or optimal (the "
    "plan was replayed), unsolvable (proved; see reason), or unknown (a limit came first)."
)


class ProveArguments(Arguments):
    domain_file: str = Field(description="Path of the PDDL domain.")
    problem_file: str = Field(description="Path of the PDDL problem.")
    output_dir: str = Field(
        min_length=1, description="Folder under the output root. If taken, run-002 in it is used."
    )
    num_threads: int = Field(default=1, ge=1, description="Searches run at once.")
    max_num_states: int = Field(default=100_000, ge=1, description="Limit for each search.")
    max_time_seconds: float = Field(default=5.0, gt=0, description="Hard limit for the call.")
    include_plans: bool = Field(default=False, description="Return the plan's text.")
    optimal: bool = Field(default=False, description="Prove the plan cheapest. Slower.")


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
