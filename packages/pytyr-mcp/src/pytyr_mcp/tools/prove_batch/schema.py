"""What `prove_batch` takes and gives."""

from pydantic import Field

from mcp_shared.contract import Omittable
from mcp_shared.tools import Arguments
from pytyr_mcp.tools.arguments import OutputDir, SearchArguments
from pytyr_mcp.tools.envelope import Envelope, Part

DESCRIPTION = (
    "Label every PDDL problem in a folder as prove_solvability would, on all cores. "
    "Writes labels.jsonl, labels.csv and plans."
)


class _Places(Arguments):
    domain_file: str
    problem_dir: str
    output_dir: OutputDir


class BatchArguments(SearchArguments, _Places):
    resume: str | None = Field(default=None, description="An earlier output_dir, to go on from.")
    include_states: bool = Field(default=False, description="Write plans' states and cost-to-go.")


class BatchResult(Envelope):
    TOOL = "tyr.planning.prove_batch"

    counts: Part = Field(default_factory=dict)
    resumed: int = 0
    remaining: int = 0
    items: list[Part] = Field(default_factory=list)
    output_dir: Omittable[str] = None
