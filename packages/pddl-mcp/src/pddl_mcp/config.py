"""Settings, from the environment and the working directory's `.env`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    SecretStr,
)

from mcp_shared.logs import keep_secret
from mcp_shared.settings import Settings, load_settings, output_base

NAME, TITLE = "pddl-mcp", "PDDL Planner"
DEFAULT_TIME_LIMIT = 50  # many clients give up on a call after 60 s

LogLevel = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]


class Quality(StrEnum):
    FAST = "fast"
    BALANCED = "balanced"
    OPTIMAL = "optimal"


class OwnPlanner(BaseModel):
    """What the operator has put in place of the bundled Fast Downward and the portfolio."""

    command: list[str] = []
    search: str = ""


class Config(Settings):
    fast_downward_path: str = ""
    fast_downward_search: str = ""
    max_planning_time: PositiveFloat = 300
    output_dir: Path = Path("output")
    log_level: Annotated[LogLevel, BeforeValidator(str.upper)] = "INFO"
    llm_api_url: str = ""
    llm_api_key: SecretStr = Field(
        default=SecretStr(""), validation_alias=AliasChoices("llm_api_key", "llm_api_token")
    )
    llm_model: str = "gpt-4o-mini"
    llm_timeout: PositiveFloat = 30
    llm_retries: NonNegativeInt = 1

    @property
    def output_root(self) -> Path:
        return (output_base(NAME) / self.output_dir.expanduser()).resolve()

    @property
    def default_time_limit(self) -> float:
        is_set = "max_planning_time" in self.model_fields_set
        return self.max_planning_time if is_set else DEFAULT_TIME_LIMIT


def env_file() -> Path | None:
    disabled = os.environ.get("PDDL_MCP_DISABLE_DOTENV", "").lower() in ("1", "true", "yes")
    return None if disabled else Path(".env")


def load_config() -> Config:
    config = load_settings(Config, env_file())
    keep_secret(config.llm_api_key.get_secret_value())
    return config
