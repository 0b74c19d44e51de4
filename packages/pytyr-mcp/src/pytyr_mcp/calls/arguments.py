"""The arguments that several tools share."""

from typing import Annotated, Literal

from pydantic import Field

from mcp_shared.tools import Arguments
from pytyr_mcp.proving.proof import Effort

OutputDir = Annotated[
    str,
    Field(min_length=1, description="Folder under the output root. If taken, a new child of it."),
]
GeneratorName = Annotated[
    str, Field(description="Such as ferry (of ipc_learning first) or ipc/ferry.")
]
Resume = Annotated[str | None, Field(description="An earlier output_dir, to go on from.")]


class DetailArguments(Arguments):
    detail: Literal["full", "brief"] = Field(default="full", exclude=True)


class SeriesArguments(DetailArguments):
    """Of a tool that works through many tasks."""

    max_total_seconds: float | None = Field(default=None, gt=0)
    resume: Resume = None


class TaskArguments(DetailArguments):
    domain_file: str
    problem_file: str
    output_dir: OutputDir


class SearchArguments(Arguments):
    num_threads: int = Field(default=1, ge=1, description="Cores a task.")
    max_num_states: int = Field(default=100_000, ge=1)
    max_time_seconds: float = Field(default=5.0, gt=0, description="Hard limit a task.")
    include_plans: bool = Field(default=False, description="Return plan text.")
    optimal: bool = Field(default=False, description="Prove cheapest. Slower.")

    @property
    def effort(self) -> Effort:
        states, threads = self.max_num_states, self.num_threads
        return Effort(optimal=self.optimal, max_states=states, threads=threads)
