"""The server's own settings."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from mcp_shared.settings import Settings, output_base


class SolverSettings(Settings):
    model_config = SettingsConfigDict(env_prefix="SOLVER_MCP_")

    output_dir: Path = Field(
        default_factory=lambda: output_base("solver-mcp") / "solver-mcp-output"
    )
    max_time_limit: float = Field(600, ge=1, le=7 * 24 * 3600)
