"""Where jobs run, and how much of a machine they may use."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import psutil
from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr, field_validator
from pydantic_settings import SettingsConfigDict

from mcp_shared.settings import Settings

_CONTAINER_MEMORY_LIMITS = (
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
)
_IN_MEMORY = "/dev/shm"
_LEAST_SCRATCH_BYTES = 2**20


def scratch_place() -> str | None:
    """The temporary folder or, when its disk is full, one in memory."""
    for find in (tempfile.gettempdir, lambda: _IN_MEMORY):
        with suppress(OSError):
            place = find()
            if shutil.disk_usage(place).free >= _LEAST_SCRATCH_BYTES and os.access(place, os.W_OK):
                return place
    return None


def _cores() -> int:
    import loky  # only here, since it would slow every start

    return int(loky.cpu_count())  # unlike os.cpu_count, it respects affinity and container quotas


def _half_the_memory_mb() -> int:
    sizes = [psutil.virtual_memory().total]
    for limit in _CONTAINER_MEMORY_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(limit).read_text()))
    return min(sizes) // 2 // 2**20


class JobSettings(Settings):
    model_config = SettingsConfigDict(env_prefix="MCP_")

    cores: PositiveInt = Field(default_factory=_cores)
    memory_limit_mb: PositiveInt = Field(default_factory=_half_the_memory_mb)
    max_jobs: PositiveInt = Field(default_factory=lambda: max(4, _cores()))
    max_queue: NonNegativeInt = 64
    start_method: Literal["fork", "spawn"] = "fork"
    """Only checked here: `launch` needs it before any settings are loaded."""

    @property
    def capacity(self) -> int:
        return self.max_jobs + self.max_queue


class QueueSettings(Settings):
    model_config = SettingsConfigDict(env_prefix="MCP_")

    queue_url: SecretStr | None = None

    @field_validator("queue_url")
    @classmethod
    def _names_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        with suppress(ValueError):  # its text may quote the password
            parts = urlsplit(url.get_secret_value().strip())
            if parts.scheme in ("redis", "rediss", "unix") and parts.port != 0:
                return SecretStr(parts.geturl() if parts.netloc else url.get_secret_value())
        raise ValueError("It must be like redis://:password@host:6379/0, with the password escaped")
