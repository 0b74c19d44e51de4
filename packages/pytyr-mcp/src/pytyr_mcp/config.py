"""The PYTYR_MCP_ settings, and the roles that they can name."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator
from pydantic_settings import SettingsConfigDict

from mcp_shared.jobs import JobSettings
from mcp_shared.settings import Settings, load_settings, output_base

NAME = "pytyr-mcp"


class Right(StrEnum):
    """What a role grants and a tool needs."""

    SAMPLE = "sample"
    SOLVABILITY = "solvability"


ROLES = {
    "planning/sample": {Right.SAMPLE},
    "planning.sample": {Right.SAMPLE},
    "planning/solvability": {Right.SOLVABILITY},
    "planning.solvability": {Right.SOLVABILITY},
    "planning": set(Right),
    "all": set(Right),
}


class GeneratorTree(Settings):
    """The one setting that jobs read for themselves, on whichever machine they run."""

    model_config = SettingsConfigDict(env_prefix="PYTYR_MCP_", validate_default=True)

    benchmark_root: Path = Path("data/planning-benchmarks")

    @property
    def benchmark_folder(self) -> Path:
        return self.benchmark_root.expanduser().resolve()


class Config(GeneratorTree):
    role: str = ""
    workspace: Path = Field(default_factory=lambda: output_base(NAME))
    output_root: Path = Path("pytyr-mcp-output")
    timeout: float = Field(default=600, gt=0, le=1_000_000)
    generator_timeout: float = Field(default=20, gt=0)
    tool_names: Literal["dotted", "underscore"] = "dotted"

    @field_validator("role")
    @classmethod
    def _known_role(cls, role: str) -> str:
        if role not in ROLES:
            raise ValueError(f"It must be set to one of {', '.join(ROLES)}")
        return role

    def may_read(self, path: Path, roles: Sequence[str]) -> bool:
        """`roles` made the runs around the path, innermost first.

        Even a sample made under a wider role may hold a solution, in a generator's comment. A
        caller can start a run in a subfolder of another's, so the outer runs count too, unless
        all that they could have left there is what this role may know: plans and labels.
        """
        own = ROLES[self.role]
        is_sampled = path.suffix == ".pddl" or path.name == "configs.json"
        deciding = roles[:1] if Right.SOLVABILITY in own and not is_sampled else roles
        return all(ROLES.get(role.strip(), set(Right)) <= own for role in deciding)

    @property
    def workspace_folder(self) -> Path:
        return self.workspace.expanduser().resolve()

    @property
    def output_folder(self) -> Path:
        return (self.workspace_folder / self.output_root.expanduser()).resolve()

    @property
    def generator_seconds(self) -> float:
        """For one call of a generator. One that hangs must leave time for the others."""
        return min(self.generator_timeout, self.timeout / 3)


def load_config() -> Config:
    """No `.env` is read: a file that an agent can write must not choose the agent's role."""
    config = load_settings(Config)
    load_settings(JobSettings)  # so that a bad limit stops the start, not the first call
    return config
