"""How much of this machine jobs may use."""

from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic_settings import SettingsConfigDict

from mcp_shared.settings import Settings

_CONTAINER_MEMORY_LIMITS = (
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
)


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
